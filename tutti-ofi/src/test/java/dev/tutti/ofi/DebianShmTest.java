package dev.tutti.ofi;

import java.util.Map;

/** The system's libfabric. */
class DebianShmTest extends ShmProviderSuite {
  @Override
  Map<String, String> settings() {
    return Builds.system("shm", 1);
  }
}
