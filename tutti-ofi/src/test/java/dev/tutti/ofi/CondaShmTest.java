package dev.tutti.ofi;

import java.util.Map;

/** conda-forge's libfabric. */
class CondaShmTest extends ShmProviderSuite {
  @Override
  Map<String, String> settings() {
    return Builds.conda("shm");
  }
}
