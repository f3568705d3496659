package dev.tutti.conformance;

import dev.tutti.Tutti;
import dev.tutti.fabric.EndpointSuite;
import java.util.Map;
import org.junit.jupiter.api.Nested;

/** The conformance suite and the endpoint suite, over one library and provider. */
public abstract class FabricConformance extends Conformance {
  /** Returns {@code TUTTI_TRANSPORTS} and whatever else picks the library and its provider. */
  protected abstract Map<String, String> settings();

  @Override
  protected Tutti.Builder job(int ranks) {
    Tutti.Builder job = Tutti.builder();
    settings().forEach(job::set);
    return job;
  }

  @Nested
  class Endpoints extends EndpointSuite {
    @Override
    protected Map<String, String> settings() {
      return FabricConformance.this.settings();
    }
  }
}
