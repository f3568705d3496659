package dev.tutti.transport;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tutti.os.Linux;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A word of shared memory on which one rank sleeps, and which others ring.
 *
 * <p>Ringing has no fence, since that would put a cache miss on every message's path. So a ringer's
 * news can still be in its store buffer while the sleeper announces itself. The sleeper covers that
 * by looking once more after a pause, and by keeping its first sleep short.
 */
public final class Doorbell {
  /** The room that one takes, which keeps it off its neighbours' cache lines. */
  public static final int BYTES = 128;

  /** The longest sleep of a thread that no ring can wake. */
  private static final long MAX_NAP_NANOS = 10_000_000;

  private static final int AWAKE = 0;
  private static final int ANNOUNCED = 1;
  private static final VarHandle INT = JAVA_INT.varHandle();

  private final MemorySegment word;
  private final MemorySegment scratch;
  private final boolean futex;

  /** A parked owner, which a ringer in its own process can wake through this same object. */
  private volatile @Nullable Thread parked;

  /**
   * Views a doorbell.
   *
   * @param futex whether every rank that uses it has Linux's calls
   */
  public Doorbell(MemorySegment memory, boolean futex) {
    this.word = memory.asSlice(0, Integer.BYTES);
    this.scratch = memory.asSlice(BYTES - Linux.SCRATCH_BYTES, Linux.SCRATCH_BYTES);
    this.futex = futex;
  }

  /** Wakes the owner if it sleeps. Call it after publishing what the owner may be waiting for. */
  public void ring() {
    if (isAnnounced()) {
      wake();
    }
  }

  private void wake() {
    if (INT.compareAndSet(word, 0L, ANNOUNCED, AWAKE)) {
      LockSupport.unpark(parked);
      if (futex) {
        Linux.futexWake(word, 0);
      }
    }
  }

  /** Returns whether the owner has announced a sleep that nobody has rung since. */
  public boolean isAnnounced() {
    return (int) INT.getOpaque(Native.cast(word), 0L) == ANNOUNCED;
  }

  /** Asks for rings. The owner must look for work again before it sleeps. */
  public void announce() {
    INT.setVolatile(word, 0L, ANNOUNCED);
  }

  public void withdraw() {
    INT.setOpaque(word, 0L, AWAKE);
  }

  /**
   * Sleeps until rung, for at most {@code nanos}. Where a ring cannot wake this thread it sleeps
   * for a share of that, which bounds how late it notices.
   */
  public void sleep(long nanos) {
    if (futex && !Thread.currentThread().isVirtual()) {
      Linux.futexWait(word, 0, ANNOUNCED, nanos, scratch);
    } else {
      parked = Thread.currentThread();
      if (isAnnounced()) {
        LockSupport.parkNanos(Math.min(nanos / 8, MAX_NAP_NANOS));
      }
      parked = null;
    }
  }
}
