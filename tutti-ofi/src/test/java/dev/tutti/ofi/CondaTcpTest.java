package dev.tutti.ofi;
import org.junit.jupiter.api.Tag;
import dev.tutti.conformance.FabricConformance;
import java.util.Map;

/** conda-forge's libfabric. */
@Tag("long")
class CondaTcpTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.conda("tcp");
  }
}
