package dev.tutti.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** The kernel's help with sleeping and copying. Tutti runs without it, more slowly. */
public final class Linux {
  /** The size of the native scratch that {@link #futexWait} and {@link #readProcess} need. */
  public static final int SCRATCH_BYTES = 32;

  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private Linux() {}

  /** Returns whether this is Linux on x86-64 or AArch64, and the JVM allows native calls. */
  public static boolean available() {
    return Syscall.available();
  }

  /** Sleeps while an int in shared memory has the given value, for at most {@code nanos}. */
  public static void futexWait(
      MemorySegment memory, long at, int value, long nanos, MemorySegment scratch) {
    scratch.setAtIndex(JAVA_LONG, 0, nanos / NANOS_PER_SECOND);
    scratch.setAtIndex(JAVA_LONG, 1, nanos % NANOS_PER_SECOND);
    Syscall.FUTEX.call(memory, memory.address() + at, FUTEX_WAIT, value, scratch.address(), 0, 0);
  }

  /** Wakes the thread, of any process, that sleeps on an int in shared memory. */
  public static void futexWake(MemorySegment memory, long at) {
    // It touches nothing, so it need not keep another thread from closing the memory.
    Syscall.FUTEX.call(memory.address() + at, FUTEX_WAKE, 1, 0);
  }

  /** Copies another process's memory into a native segment, and returns whether all of it came. */
  public static boolean readProcess(
      long pid, long address, MemorySegment target, long at, int bytes, MemorySegment scratch) {
    Objects.checkFromIndexSize(at, bytes, target.byteSize());
    scratch.setAtIndex(JAVA_LONG, 0, target.address() + at);
    scratch.setAtIndex(JAVA_LONG, 1, bytes);
    scratch.setAtIndex(JAVA_LONG, 2, address);
    scratch.setAtIndex(JAVA_LONG, 3, bytes);
    long local = scratch.address();
    long remote = local + 2 * Long.BYTES;
    return Syscall.PROCESS_VM_READV.call(target, pid, local, 1, remote, 1, 0) == bytes;
  }
}
