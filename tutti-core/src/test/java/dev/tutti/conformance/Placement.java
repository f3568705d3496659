package dev.tutti.conformance;

import dev.tutti.Span;
import java.io.IOException;

/** Where one rank keeps the spans of its calls. Another module gives one for a device's memory. */
public interface Placement {
  /** Names a class with a constructor that takes the communicator, for a {@link Puppet}'s sums. */
  String VARIABLE = "TUTTI_TEST_PLACEMENT";

  /** Returns bytes that are aligned for any type. */
  Span allocate(int bytes) throws IOException;

  /** Copies from host memory to this, or back. */
  default void copy(Span from, Span to) {
    to.segment().copyFrom(from.segment());
  }
}
