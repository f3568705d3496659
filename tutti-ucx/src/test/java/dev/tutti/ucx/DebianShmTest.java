package dev.tutti.ucx;

import dev.tutti.conformance.FabricConformance;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** The system's UCX. */
@Tag("long")
class DebianShmTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.system("sm");
  }
}
