package dev.tutti.conformance;

import java.util.Map;
import org.junit.jupiter.api.Nested;

class ProcessFaultsTest {
  @Nested
  class OverSharedMemory extends ProcessFaults {
    @Override
    protected Map<String, String> settings() {
      return Map.of("TUTTI_TRANSPORTS", "shm");
    }
  }

  @Nested
  class OverTcp extends ProcessFaults {
    @Override
    protected Map<String, String> settings() {
      return Map.of("TUTTI_TRANSPORTS", "tcp");
    }
  }

  @Nested
  class OnTwoHostsWithoutNativeCalls extends ProcessFaults {
    @Override
    protected Map<String, String> settings() {
      return Map.of("TUTTI_SIMULATED_HOSTS", "2", "TUTTI_NATIVE", "off");
    }
  }
}
