package dev.tutti.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The Linux system calls that Tutti makes. They share one downcall handle, to libc's {@code
 * syscall}, because each further handle costs milliseconds at start-up.
 */
enum Syscall {
  CLOSE(3, 57),
  MMAP(9, 222),
  SENDTO(44, 206),
  RECVFROM(45, 207),
  GETSOCKNAME(51, 204),
  GETPEERNAME(52, 205),
  SETSOCKOPT(54, 208),
  FTRUNCATE(77, 46),
  FUTEX(202, 98),
  FALLOCATE(285, 47),
  PROCESS_VM_READV(310, 270),
  MEMFD_CREATE(319, 279);

  private static final @Nullable MethodHandle SYSCALL = link();

  private final long number;

  Syscall(int onX86, int onArm) {
    number = System.getProperty("os.arch").equals("amd64") ? onX86 : onArm;
  }

  static boolean available() {
    return SYSCALL != null;
  }

  private static @Nullable MethodHandle link() {
    if (!System.getProperty("os.name").equals("Linux")
        || !Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))) {
      return null;
    }
    MemoryLayout[] arguments = new MemoryLayout[8];
    Arrays.fill(arguments, JAVA_LONG);
    arguments[7] = ADDRESS;
    try {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow("syscall"),
          FunctionDescriptor.of(JAVA_LONG, arguments),
          Linker.Option.firstVariadicArg(1));
    } catch (IllegalCallerException denied) {
      return null;
    }
  }

  /** Makes a call that touches no memory. Returns -1 on failure. */
  long call(long a, long b, long c, long d) {
    return call(MemorySegment.NULL, a, b, c, d, 0, 0);
  }

  /**
   * Makes the call. Returns -1 on failure.
   *
   * @param touched memory that the arguments point into, which cannot be freed during the call
   */
  long call(MemorySegment touched, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) requireNonNull(SYSCALL).invokeExact(number, a, b, c, d, e, f, touched);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
