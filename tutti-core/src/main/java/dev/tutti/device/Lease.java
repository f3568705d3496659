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

  /** Never waits. Freeing can wait for a kernel that only this thread would abort. */
  public void release() {
    if (state.addAndGet(-HOLDER) == CLOSED) {
      Thread.ofPlatform().daemon().name("tutti-device-free").start(free);
    }
  }

  /** Its owner calls this once. */
  public void close() {
    if (state.addAndGet(CLOSED) == CLOSED) {
      free.run();
    }
  }
}
