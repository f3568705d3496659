package dev.tutti.transfer;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BackendsTest {
  @Nested
  class Mapped extends BackendSuite {
    Mapped() {
      super("shm", true);
    }
  }

  @Nested
  class Pulled extends BackendSuite {
    Pulled() {
      super("shm", false);
    }
  }

  @Nested
  class Tcp extends BackendSuite {
    Tcp() {
      super("tcp", false);
    }
  }

  @Nested
  @Tag("long")
  class Tls extends BackendSuite {
    Tls() {
      super("tcp", true, "TUTTI_TLS", "on");
    }
  }

  @Nested
  @Tag("long")
  class Libfabric extends BackendSuite {
    Libfabric() {
      super("ofi", false, "FI_PROVIDER", "tcp");
    }
  }

  @Nested
  @Tag("long")
  class Ucx extends BackendSuite {
    Ucx() {
      super("ucx", true, "UCX_TLS", "tcp");
    }

    /** UCX finds out by itself what a Gaudi address is, so the host's can stand in for one. */
    @Test
    void aDeviceAddressReachesTheLibraryAsItIs() {
      target.register("device", DeviceMemory.gaudi(0, far.address(), far.byteSize()));
      Region device = initiator.connect(target.metadata()).region("device");
      initiator.write(whole(local), whole(device)).post().await();
      assertSame(far, near);
    }
  }
}
