package dev.tutti.ucx;

import dev.tutti.config.Variables;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import dev.tutti.ffi.Signals;
import java.io.IOException;
import java.util.Arrays;

/** The loaded library. */
final class Ucp {
  static final String VARIABLE = "TUTTI_UCX_LIBRARY";

  /** The first minor version that takes a registration with each call. */
  static final int OLDEST_MINOR = 13;

  private static final String CURE =
      "Install UCX 1.13 or newer (Debian: libucx0; conda-forge: ucx), and put its folder in LD_LIBRARY_PATH or its path in "
          + VARIABLE
          + ".";

  private final CLibrary library;
  private final String version;

  Ucp(Variables variables) throws IOException {
    library = CLibrary.load(variables.get(VARIABLE).orElse("libucp.so.0"), Signals.OPT_OUTS, CURE);
    version =
        library.has("ucp_get_version_string")
            ? CMemory.string(function("ucp_get_version_string").call(0))
            : "0.0";
    int[] numbers =
        Arrays.stream(version.split("\\D+", -1)).limit(2).mapToInt(Integer::parseInt).toArray();
    if (Arrays.compare(numbers, new int[] {(int) Abi.UCP_API_MAJOR, OLDEST_MINOR}) < 0) {
      throw new IOException(this + " is too old. " + CURE);
    }
  }

  CFunction function(String name) {
    return library.function(name);
  }

  /** Calls a function that returns a {@code ucs_status_t}, and throws unless all went well. */
  void check(String name, long... arguments) throws IOException {
    byte status = (byte) function(name).invoke(arguments);
    if (status != Abi.UCS_OK) {
      throw failure(name, status);
    }
  }

  IOException failure(String call, long status) {
    return new IOException(call + ": " + describe(status));
  }

  String describe(long status) {
    return CMemory.string(function("ucs_status_string").call(status));
  }

  @Override
  public String toString() {
    return "UCX " + version;
  }
}
