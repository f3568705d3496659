package dev.tutti.runtime;

import dev.tutti.PeerFailedException;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.bootstrap.ThreadMeeting;
import dev.tutti.config.Variables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A job whose ranks are threads of this JVM. */
public final class ThreadJob {
  private final Settings settings;
  private final ThreadMeeting meeting;
  private final Tutti.Body body;
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

  private ThreadJob(Settings settings, int ranks, Tutti.Body body) {
    this.settings = settings;
    this.body = body;
    meeting = new ThreadMeeting(ranks, settings.timeout());
  }

  /** Runs the body on every rank, and throws what the first to fail threw. */
  public static void run(Map<String, String> variables, int ranks, Tutti.Body body) {
    if (ranks < 1) {
      throw new IllegalArgumentException("ranks is " + ranks + ", but must be 1 or more");
    }
    ThreadJob job = new ThreadJob(Settings.of(new Variables(variables)), ranks, body);
    List<Thread> threads = new ArrayList<>();
    for (int each = 0; each < ranks; each++) {
      int rank = each;
      threads.add(Thread.ofPlatform().name("tutti-rank-" + rank).start(() -> job.runRank(rank)));
    }
    joinAll(threads);
    job.throwFirstFailure();
  }

  private void runRank(int rank) {
    Group world;
    try {
      world = Job.join(settings, meeting.seat(rank));
    } catch (IOException | RuntimeException | Error thrown) {
      failures.add(thrown);
      meeting.giveUpOn(rank);
      return;
    }
    try {
      body.run(world.communicator());
    } catch (Throwable thrown) {
      failures.add(thrown);
      world.job().groups().forEach(group -> group.engine.abort(thrown));
    }
    for (Group group : world.job().groups()) {
      try {
        group.communicator().close();
      } catch (RuntimeException | Error thrown) {
        failures.add(thrown);
      }
    }
  }

  /** Passes an interrupt on to the ranks, and still waits for them. */
  private static void joinAll(List<Thread> threads) {
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          threads.forEach(Thread::interrupt);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** A rank that closed a group on its way out with an exception is the cause of what followed. */
  private void throwFirstFailure() {
    Throwable first =
        failures.stream()
            .filter(each -> !(each instanceof PeerFailedException))
            .findFirst()
            .orElse(failures.peek());
    switch (first) {
      case null -> {}
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      default -> throw new TuttiException("A rank threw " + first, first);
    }
  }
}
