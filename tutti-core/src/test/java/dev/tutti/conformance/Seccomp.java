package dev.tutti.conformance;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.os.Host;
import dev.tutti.os.Linux;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Gives up a system call, as a container's profile may make a process do. */
final class Seccomp {
  private static final int PR_SET_SECCOMP = 22;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final long MODE_FILTER = 2;
  private static final long LOAD_CALL_NUMBER = 0x20;
  private static final long SKIP_ONE_UNLESS_EQUAL = 0x0100_0015;
  private static final long RETURN_EPERM = 0x0005_0001_0000_0006L;
  private static final long RETURN_ALLOW = 0x7fff_0000_0000_0006L;

  private Seccomp() {}

  /** It holds for this thread, and those that it starts. */
  static void denyProcessVmReadv() {
    long number = System.getProperty("os.arch").equals("amd64") ? 310 : 270;
    long[] filter = {
      LOAD_CALL_NUMBER, SKIP_ONE_UNLESS_EQUAL | number << 32, RETURN_EPERM, RETURN_ALLOW
    };
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment program =
          arena.allocateFrom(
              JAVA_LONG, filter.length, arena.allocateFrom(JAVA_LONG, filter).address());
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0);
      prctl(PR_SET_SECCOMP, MODE_FILTER, program.address());
      MemorySegment scratch = arena.allocate(Linux.SCRATCH_BYTES, Long.BYTES);
      if (Linux.readProcess(Host.pid(), program.address(), arena.allocate(1), 0, 1, scratch)) {
        throw new IllegalStateException("the call is still allowed");
      }
    }
  }

  private static void prctl(int option, long first, long second) {
    Linker linker = Linker.nativeLinker();
    MethodHandle prctl =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("prctl"),
            FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1));
    try {
      prctl.invokeExact(option, first, second, 0L, 0L);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
