package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.NCCL_UNIQUE_ID_BYTES;
import static dev.tutti.cuda.Abi.ncclInProgress;
import static dev.tutti.cuda.Abi.ncclSuccess;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.config.Variables;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import dev.tutti.ffi.Signals;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** The loaded library. It finds its own plugins and settings, as it does in a C program. */
final class Nccl {
  static final String VARIABLE = "TUTTI_NCCL_LIBRARY";

  /** 2.19.1. Older ones can hang when a thread of their own aborts them. */
  private static final int OLDEST = 21901;

  private static final String CURE =
      "Install NCCL 2.19 or newer (conda-forge: nccl), and put its folder in LD_LIBRARY_PATH or its path in "
          + VARIABLE
          + ".";

  /** The one function that takes a struct by value. */
  private static final MethodHandle JOIN =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT,
                  JAVA_LONG,
                  JAVA_INT,
                  MemoryLayout.structLayout(
                      MemoryLayout.sequenceLayout(NCCL_UNIQUE_ID_BYTES, JAVA_BYTE)),
                  JAVA_INT));

  final int version;
  final boolean canRevoke;
  private final CFunction[] functions;

  Nccl(Variables variables) throws IOException {
    CLibrary library =
        CLibrary.load(variables.get(VARIABLE).orElse("libnccl.so.2"), Signals.OPT_OUTS, CURE);
    try (Arena arena = Arena.ofConfined()) {
      long code = CMemory.struct(arena);
      if (library.has(NcclCall.VERSION.symbol)) {
        library.function(NcclCall.VERSION.symbol).call(code);
      }
      version = CMemory.integer(code);
    }
    if (version < OLDEST) {
      throw new IOException("Its NCCL is too old. " + CURE);
    }
    library.exportSymbols(); // Plugins such as aws-ofi-nccl look for ncclGetVersion.
    canRevoke = library.has(NcclCall.REVOKE.symbol);
    functions =
        Arrays.stream(NcclCall.values())
            .map(
                call ->
                    call == NcclCall.REVOKE && !canRevoke
                        ? CFunction.at(0)
                        : library.function(call.symbol))
            .toArray(CFunction[]::new);
  }

  void call(NcclCall call, long a, long b, long c, long d, long e, long f, long g, long h) {
    check((int) functions[call.ordinal()].call(a, b, c, d, e, f, g, h, 0), call.symbol);
  }

  void call(NcclCall call, long a, long b) {
    call(call, a, b, 0, 0, 0, 0, 0, 0);
  }

  /** Returns a communicator, once all ranks have come. This is where NCCL loads its plugins. */
  long join(byte[] invitation, int rank, int ranks) {
    return Signals.keptThroughWaiting(() -> callJoin(invitation, rank, ranks));
  }

  private long callJoin(byte[] invitation, int rank, int ranks) {
    try (Arena arena = Arena.ofConfined()) {
      long communicator = CMemory.struct(arena);
      int status;
      try {
        status =
            (int)
                JOIN.invokeExact(
                    functions[NcclCall.JOIN.ordinal()].address(),
                    communicator,
                    ranks,
                    arena.allocateFrom(JAVA_BYTE, invitation),
                    rank);
      } catch (Throwable thrown) {
        throw new IllegalStateException(thrown);
      }
      check(status, NcclCall.JOIN.symbol);
      return CMemory.word(communicator);
    }
  }

  /** With NCCL_COMM_BLOCKING=0, a call may go on after it has returned. */
  void check(int status, String where) {
    if (status != ncclSuccess && status != ncclInProgress) {
      throw new IllegalStateException(
          "%s: %s. %s NCCL_DEBUG=WARN shows more, and TUTTI_NCCL=off does without NCCL."
              .formatted(where, text(NcclCall.ERROR_TEXT, status), text(NcclCall.LAST_ERROR, 0)));
    }
  }

  private String text(NcclCall call, long argument) {
    return CMemory.string(functions[call.ordinal()].call(argument)).strip();
  }

  @Override
  public String toString() {
    return "NCCL %d.%d.%d".formatted(version / 10_000, version / 100 % 100, version % 100);
  }
}
