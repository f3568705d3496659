package dev.tutti.ofi;

import dev.tutti.conformance.FabricConformance;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** The system's libfabric. */
@Tag("long")
class DebianShmTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.system("shm", 1);
  }
}
