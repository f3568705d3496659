package dev.tutti.cli;

import static java.util.stream.Collectors.joining;

import dev.tutti.cuda.Doubles;
import dev.tutti.ffi.CCompiler;
import java.nio.file.Path;

/** Starts of shell scripts that give their commands the test doubles of four GPUs and NCCL. */
public final class FakeGpus {
  /** C that says more of each card than the doubles do. Each has 64 MiB. */
  public static final String CARD_FACTS =
      """
      int cuDeviceGetPCIBusId(char *id, int room, int gpu) { snprintf(id, room, "0000:A%d:00.0", gpu % 100); return 0; }
      int cuDeviceTotalMem_v2(size_t *bytes, int gpu) { *bytes = 64 << 20; return 0; }
      """;

  private FakeGpus() {}

  public static String exports() {
    return Doubles.environment().entrySet().stream()
        .map(each -> "export %s='%s'; ".formatted(each.getKey(), each.getValue()))
        .collect(joining());
  }

  /** Puts C functions before the doubles', which they reach as {@code NEXT(name)}. */
  public static String exportsWith(String functions, Path directory) throws Exception {
    Path library = directory.resolve("libwrapper.so");
    CCompiler.run(
        """
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #define NEXT(name) ((__typeof__(&name)) dlsym(RTLD_NEXT, #name))
        """
            + functions,
        "-shared",
        "-fPIC",
        "-o",
        library.toString(),
        "-Wl,--no-as-needed," + Doubles.environment().get("TUTTI_NCCL_LIBRARY"));
    return exports()
        + "export TUTTI_CUDA_LIBRARY='%s' TUTTI_NCCL_LIBRARY='%<s'; ".formatted(library);
  }
}
