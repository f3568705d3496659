package dev.tutti.cli.doctor;

import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import dev.tutti.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.function.IntFunction;

/** The versions of the native libraries that this host has. None of them is needed. */
final class Libraries {
  private static final String ABSENT = "not found";

  private Libraries() {}

  static void describe(Sheet sheet) {
    if (!Linux.available()) {
      return;
    }
    sheet.fact("libfabric", fabric("ofi"));
    sheet.fact("UCX", fabric("ucx"));
    sheet.fact(
        "CUDA driver",
        version(
            "libcuda.so.1", "cuDriverGetVersion", code -> code / 1000 + "." + code % 1000 / 10));
    sheet.fact(
        "NCCL",
        version(
            "libnccl.so.2",
            "ncclGetVersion",
            code -> code / 10_000 + "." + code % 10_000 / 100 + "." + code % 100));
  }

  private static String fabric(String name) {
    try {
      return FabricLibrary.named(name).version();
    } catch (IOException e) {
      return e.getCause() == null ? String.valueOf(e.getMessage()) : ABSENT;
    }
  }

  /** Both of NVIDIA's libraries give their version through a pointer, with no device in use. */
  private static String version(String library, String function, IntFunction<String> format) {
    try (Arena arena = Arena.ofConfined()) {
      long code = CMemory.struct(arena);
      int status = (int) CLibrary.load(library, Map.of(), "").function(function).call(code);
      return status == 0 ? format.apply(CMemory.integer(code)) : function + " gave error " + status;
    } catch (IOException absent) {
      return ABSENT;
    }
  }
}
