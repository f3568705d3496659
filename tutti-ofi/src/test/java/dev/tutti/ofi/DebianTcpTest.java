package dev.tutti.ofi;

import dev.tutti.conformance.FabricConformance;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** The system's libfabric, over two rails. */
@Tag("long")
class DebianTcpTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.system("tcp", 2);
  }
}
