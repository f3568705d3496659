package dev.tutti.ofi;

import dev.tutti.config.Variables;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import dev.tutti.ffi.Signals;
import java.io.IOException;

/** The loaded library, and the few functions that it exports. */
final class Libfabric {
  static final String VARIABLE = "TUTTI_OFI_LIBRARY";

  /** The first version that takes dma-bufs, and the latest whose behaviour is asked for. */
  static final int LATEST = version(1, 20);

  private static final int OLDEST = version(1, 14);
  private static final String CURE =
      "Install libfabric 1.14 or newer (Debian: libfabric1; conda-forge: libfabric), and put its folder in LD_LIBRARY_PATH or its path in "
          + VARIABLE
          + ".";

  final CLibrary library;
  final int version;

  Libfabric(Variables variables) throws IOException {
    library =
        CLibrary.load(variables.get(VARIABLE).orElse("libfabric.so.1"), Signals.OPT_OUTS, CURE);
    version = library.has("fi_version") ? (int) library.function("fi_version").call(0) : 0;
    if (version < OLDEST) {
      throw new IOException(this + " is too old. " + CURE);
    }
  }

  private static int version(int major, int minor) {
    return (major << 16) | minor;
  }

  /** Throws over a negative status. */
  void check(long status, Object call) throws IOException {
    if (status < 0) {
      throw new IOException(call + ": " + describe(-status));
    }
  }

  String describe(long error) {
    return CMemory.string(library.function("fi_strerror").call(error));
  }

  @Override
  public String toString() {
    return "libfabric %d.%d".formatted(version >> 16, version & 0xffff);
  }
}
