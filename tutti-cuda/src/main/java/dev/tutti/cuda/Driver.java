package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.CUDA_SUCCESS;

import dev.tutti.config.Variables;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Map;

/** The CUDA driver, loaded and started. */
final class Driver {
  static final String VARIABLE = "TUTTI_CUDA_LIBRARY";

  private static final String CURE =
      "Install NVIDIA's driver, 470 or newer, or start the container with its GPUs (--gpus all).";

  private final CFunction[] functions;

  Driver(Variables variables) throws IOException {
    CLibrary library =
        CLibrary.load(variables.get(VARIABLE).orElse("libcuda.so.1"), Map.of(), CURE);
    if (!Arrays.stream(DriverCall.values()).allMatch(call -> library.has(call.symbol))) {
      throw new IOException("the CUDA driver is too old. " + CURE);
    }
    functions =
        Arrays.stream(DriverCall.values())
            .map(call -> library.function(call.symbol))
            .toArray(CFunction[]::new);
    int status = attempt(DriverCall.INIT, 0, 0, 0, 0);
    if (status != CUDA_SUCCESS) {
      throw new IOException(
          "the CUDA driver says \"%s\". Check nvidia-smi and CUDA_VISIBLE_DEVICES."
              .formatted(describe(status)));
    }
  }

  /** Calls a function, and returns its status. */
  int attempt(DriverCall call, long a, long b, long c, long d) {
    return (int) functions[call.ordinal()].call(a, b, c, d, 0, 0);
  }

  void check(int status, DriverCall call) {
    if (status != CUDA_SUCCESS) {
      throw new IllegalStateException(call.symbol + ": " + describe(status));
    }
  }

  /** Returns the word or the natural number that a function puts in its first argument. */
  long ask(DriverCall call, long b) {
    try (Arena arena = Arena.ofConfined()) {
      long result = CMemory.struct(arena);
      check(attempt(call, result, b, 0, 0), call);
      return CMemory.word(result);
    }
  }

  private String describe(int status) {
    try (Arena arena = Arena.ofConfined()) {
      long text = CMemory.struct(arena);
      return attempt(DriverCall.ERROR_TEXT, status, text, 0, 0) == CUDA_SUCCESS
          ? CMemory.string(CMemory.word(text))
          : "error " + status;
    }
  }
}
