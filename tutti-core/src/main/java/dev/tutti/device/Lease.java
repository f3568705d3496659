package dev.tutti.device;

import java.util.concurrent.atomic.AtomicInteger;

/** Keeps device memory until its owner has closed it and no call uses it. */
public final class Lease {
  private static final int CLOSED = 1;
  private static final int HOLDER = 2;

  private final AtomicInteger state = new AtomicInteger();
  private final Runnable free;

  public Lease(Runnable free) {
    this.free = free;
  }

  public boolean isOpen() {
    return (state.get() & CLOSED) == 0;
  }

  /**
   * Keeps the memory until {@link #release}.
   *
   * @throws IllegalStateException if its owner has closed it
   */
  public void hold() {
    int before = state.getAndUpdate(now -> (now & CLOSED) == 0 ? now + HOLDER : now);
    if ((before & CLOSED) != 0) {
      throw new IllegalStateException("a device span's arena is closed");
    }
  }

  public void release() {
    add(-HOLDER);
  }

  /** Its owner calls this once. */
  public void close() {
    add(CLOSED);
  }

  private void add(int change) {
    if (state.addAndGet(change) == CLOSED) {
      free.run();
    }
  }
}
