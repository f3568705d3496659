package dev.tutti.ofi;

import dev.tutti.conformance.ProcessFaults;
import java.util.Map;

/** Processes that die, stop and leave, over the system's library. */
class ProcessFaultsTest extends ProcessFaults {
  @Override
  protected Map<String, String> settings() {
    return Builds.system("tcp", 1);
  }
}
