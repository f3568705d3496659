package dev.tutti.cli.bench;

import dev.tutti.Work;
import java.util.ArrayDeque;
import java.util.Queue;

/** Calls that have been started and not yet waited for. */
final class CallQueue {
  /** About as many launches as a CUDA stream takes before it makes its caller wait. */
  private static final int MAX_CALLS = 1024;

  private final Queue<Work> started = new ArrayDeque<>();

  void add(Work call) {
    if (started.size() == MAX_CALLS) {
      started.remove().await();
    }
    started.add(call);
  }

  void awaitAll() {
    while (!started.isEmpty()) {
      started.remove().await();
    }
  }
}
