package dev.tutti.cli.doctor;

import dev.tutti.TuttiException;
import dev.tutti.cli.gpu.Card;
import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import dev.tutti.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.function.IntFunction;

/** The native libraries and the GPUs that this host has. None of them is needed. */
final class Libraries {
  private static final String ABSENT = "not found";

  private Libraries() {}

  static void describe(Sheet sheet, String host) throws IOException {
    if (!Linux.available()) {
      return;
    }
    sheet.fact("libfabric", fabric("ofi"));
    sheet.fact("UCX", fabric("ucx"));
    sheet.fact(
        "CUDA driver",
        version(Card.driver(), "cuDriverGetVersion", code -> code / 1000 + "." + code % 1000 / 10));
    describeGpus(sheet);
    String nccl = new Variables(System.getenv()).get("TUTTI_NCCL_LIBRARY").orElse("libnccl.so.2");
    String version =
        version(
            nccl,
            "ncclGetVersion",
            code -> code / 10_000 + "." + code % 10_000 / 100 + "." + code % 100);
    sheet.fact("NCCL", version);
    if (!version.equals(ABSENT)) {
      new NetPlugin(sheet, host, nccl).describe();
    }
  }

  private static void describeGpus(Sheet sheet) throws IOException {
    try {
      for (Card card : Card.visible()) {
        sheet.fact(
            "GPU " + card.index(),
            "%s, %d MiB, at %s".formatted(card.name(), card.bytes() >> 20, card.bus()));
      }
    } catch (TuttiException missing) {
      sheet.fact("GPUs", "none. " + missing.getMessage());
    }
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
      CLibrary loaded = CLibrary.load(library, Map.of(), "");
      if (!loaded.has(function)) {
        return ABSENT;
      }
      int status = (int) loaded.function(function).call(code);
      return status == 0 ? format.apply(CMemory.integer(code)) : function + " gave error " + status;
    } catch (IOException absent) {
      return ABSENT;
    }
  }
}
