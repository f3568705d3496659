package dev.tutti.ucx;
import org.junit.jupiter.api.Tag;
import dev.tutti.conformance.FabricConformance;
import java.util.Map;

/** conda-forge's UCX. */
@Tag("long")
class CondaShmTest extends FabricConformance {
  @Override
  protected Map<String, String> settings() {
    return Builds.conda("sm");
  }
}
