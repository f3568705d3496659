package dev.tutti.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * A C function whose arguments and result are integers or pointers. Each handle costs milliseconds
 * to make, so all functions share two: the 64-bit calling conventions let a caller pass more
 * arguments than a function takes. A result of type {@code int} must be cast.
 */
public record CFunction(MemorySegment address) {
  private static final MethodHandle SHORT = link(6);

  /** Linked on first use, so that a process which makes no such call starts sooner. */
  private static final class NineArguments {
    static final MethodHandle LONG = link(9);
  }

  private static MethodHandle link(int count) {
    MemoryLayout[] arguments = new MemoryLayout[count];
    Arrays.fill(arguments, JAVA_LONG);
    return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, arguments));
  }

  public static CFunction at(long address) {
    return new CFunction(MemorySegment.ofAddress(address));
  }

  public long call(long a, long b, long c, long d, long e, long f) {
    try {
      return (long) SHORT.invokeExact(address, a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public long call(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    try {
      return (long) NineArguments.LONG.invokeExact(address, a, b, c, d, e, f, g, h, i);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  public long call(long a) {
    return call(a, 0, 0, 0, 0, 0);
  }

  /** Takes up to nine arguments, and allocates. */
  public long invoke(long... arguments) {
    long[] all = Arrays.copyOf(arguments, 9);
    return arguments.length <= 6
        ? call(all[0], all[1], all[2], all[3], all[4], all[5])
        : call(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8]);
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException known ? known : new IllegalStateException(thrown);
  }
}
