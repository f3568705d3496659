package dev.tutti.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * The C library's copy. It writes whole cache lines without first reading them, which the JVM's
 * does not. Into lines that another core holds, that was up to 1.8 times as fast on a Zen 5.
 */
final class BulkCopy {
  /** The last two arguments only keep the segments from being freed during the call. */
  private static final MethodHandle MEMMOVE =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
              FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS),
              Linker.Option.critical(false));

  private BulkCopy() {}

  static void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
    Objects.checkFromIndexSize(fromAt, bytes, from.byteSize());
    Objects.checkFromIndexSize(toAt, bytes, to.byteSize());
    if (to.isReadOnly()) {
      throw new IllegalArgumentException("the target is read-only");
    }
    try {
      MEMMOVE.invokeExact(to.address() + toAt, from.address() + fromAt, bytes, from, to);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
