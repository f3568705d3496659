package dev.tutti.conformance;

import dev.tutti.Tutti;
import org.junit.jupiter.api.Nested;

/** Everything that users may rely on. A subclass runs it all over one way of connecting ranks. */
public abstract class Conformance {
  /** Returns the settings of a fresh job whose ranks will be threads. */
  protected abstract Tutti.Builder job(int ranks);

  @Nested
  class Collectives extends CollectiveSuite {
    Collectives() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Arithmetic extends ArithmeticSuite {
    Arithmetic() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Messages extends MessageSuite {
    Messages() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Groups extends GroupSuite {
    Groups() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Progress extends ProgressSuite {
    Progress() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class BadArguments extends ArgumentSuite {
    BadArguments() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Recovery extends RecoverySuite {
    Recovery() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class LifeCycle extends LifeCycleSuite {
    LifeCycle() {
      super(Conformance.this::job);
    }
  }

  @Nested
  class Failures extends FailureSuite {
    Failures() {
      super(Conformance.this::job);
    }
  }
}
