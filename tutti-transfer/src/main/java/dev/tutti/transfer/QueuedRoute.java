package dev.tutti.transfer;

import java.util.LinkedHashSet;
import java.util.Set;

/** A route that keeps a window of pieces in flight, and takes them from its runs in order. */
abstract class QueuedRoute implements Route {
  final Node node;
  final Link link;

  private final Set<Run> waiting = new LinkedHashSet<>();

  QueuedRoute(Node node, Link link) {
    this.node = node;
    this.link = link;
  }

  /** Starts a piece, and returns false if it cannot yet. One in flight adds to the run's parts. */
  abstract boolean issue(Run run, int index);

  /** Takes a run of which nothing is left to start, or in flight. */
  abstract void drained(Run run);

  /** Passes on what has been started. */
  abstract void dispatch();

  @Override
  public final void start(Run run) {
    synchronized (node.monitor) {
      run.parts++; // Its place in the queue.
      waiting.add(run);
      if (run.isStopped()) {
        withdraw(run);
      }
      advance();
      dispatch();
    }
  }

  final void advance() {
    while (!waiting.isEmpty()) {
      Run run = waiting.iterator().next();
      while (!run.isStopped() && run.issued < run.pieces.count()) {
        if (!issue(run, run.issued)) {
          return;
        }
        run.issued++;
      }
      withdraw(run);
    }
  }

  @Override
  public final void withdraw(Run run) {
    if (waiting.remove(run)) {
      endPart(run);
    }
  }

  final void endPart(Run run) {
    if (--run.parts == 0) {
      drained(run);
    }
  }

  final boolean hasWaiting() {
    return !waiting.isEmpty();
  }
}
