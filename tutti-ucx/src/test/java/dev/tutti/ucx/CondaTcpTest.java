package dev.tutti.ucx;

import dev.tutti.conformance.FabricConformance;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** conda-forge's UCX. */
@Tag("long")
class CondaTcpTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.conda("tcp");
  }
}
