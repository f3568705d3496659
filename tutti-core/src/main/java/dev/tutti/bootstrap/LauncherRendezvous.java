package dev.tutti.bootstrap;

import dev.tutti.TuttiTimeoutException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Ranks meet in the store of a launcher that speaks PMI or PMIx.
 *
 * <p>A launcher gives a process one connection for its whole life, and takes an exit without a
 * goodbye for a crash. So the connection is the JVM's: meetings take turns on it, and a shutdown
 * hook says goodbye. Its calls cannot be cancelled, so each runs on a thread that can be abandoned.
 */
final class LauncherRendezvous implements Rendezvous {
  private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(10);
  private static final Connection CONNECTION = new Connection();

  /** Whoever holds the turn may use the rest. */
  private static final class Connection {
    final Semaphore turn = new Semaphore(1);
    @Nullable LauncherStore store;
    int meetings;

    /** Whether a call failed or was abandoned, so that its answer may yet arrive. */
    boolean outOfStep;
  }

  private final LauncherStore store;
  private final Duration timeout;
  private final int meeting = CONNECTION.meetings++;
  private int round;
  private boolean closed;

  private LauncherRendezvous(LauncherStore store, Duration timeout) {
    this.store = store;
    this.timeout = timeout;
  }

  static Rendezvous open(Launch launch, Duration timeout, Callable<LauncherStore> connect)
      throws IOException {
    try {
      if (!CONNECTION.turn.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        throw waitedInVain(launch.rank(), timeout, "another thread to finish connecting");
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
    try {
      return new LauncherRendezvous(store(launch, timeout, connect), timeout);
    } catch (IOException | RuntimeException | Error e) {
      CONNECTION.turn.release();
      throw e;
    }
  }

  private static LauncherStore store(
      Launch launch, Duration timeout, Callable<LauncherStore> connect) throws IOException {
    if (CONNECTION.outOfStep) {
      throw new IOException(
          "an earlier attempt left this process out of step with its launcher; to connect again, set TUTTI_RENDEZVOUS");
    }
    LauncherStore store = CONNECTION.store;
    if (store == null) {
      try {
        store = call(connect, timeout);
      } catch (TimeoutException e) {
        throw waitedInVain(launch.rank(), timeout, "an answer from '" + launch.launcher() + "'");
      }
      CONNECTION.store = store;
      Runtime.getRuntime().addShutdownHook(new Thread(goodbye(store), "tutti-goodbye"));
    }
    if (store.rank() != launch.rank() || store.size() != launch.size().orElse(store.size())) {
      throw new IllegalArgumentException(
          "The launcher's store takes this process for rank %d of %d, but '%s' says %s. Name the right launcher in TUTTI_LAUNCHER, or set TUTTI_RENDEZVOUS."
              .formatted(store.rank(), store.size(), launch.launcher(), launch.evidence()));
    }
    return store;
  }

  /**
   * A process that leaves in the middle of a meeting says nothing, so the launcher ends the job.
   */
  private static Runnable goodbye(LauncherStore store) {
    return () -> {
      try {
        if (CONNECTION.turn.tryAcquire() && !CONNECTION.outOfStep) {
          call(
              () -> {
                store.leave();
                return store;
              },
              GOODBYE_TIMEOUT);
        }
      } catch (IOException | TimeoutException launcherIsGone) {
        // Nobody is left to mistake this exit for a crash.
      }
    };
  }

  @Override
  public int rank() {
    return store.rank();
  }

  @Override
  public int size() {
    return store.size();
  }

  @Override
  public boolean isPrivate() {
    return true;
  }

  @Override
  public List<byte[]> allGather(byte[] payload) throws IOException {
    String key = "tutti-" + meeting + "-" + round++;
    try {
      return call(() -> store.allGather(key, payload), timeout);
    } catch (TimeoutException e) {
      int[] absent;
      try {
        absent = store.absentFrom(key);
      } catch (InterruptedException _) {
        throw interrupted();
      }
      throw absent.length > 0
          ? Rendezvous.absence(rank(), absent, timeout, "the launcher's store")
          : waitedInVain(
              rank(),
              timeout,
              "all %d ranks to call Tutti.connect(); the launcher cannot tell which did not"
                  .formatted(size()));
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      CONNECTION.turn.release();
    }
  }

  private static <T> T call(Callable<T> call, Duration timeout)
      throws IOException, TimeoutException {
    FutureTask<T> task = new FutureTask<>(call);
    CONNECTION.outOfStep = true;
    Thread.ofPlatform().name("tutti-launcher").daemon().start(task);
    try {
      T result = task.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
      CONNECTION.outOfStep = false;
      return result;
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case IOException failure -> throw failure;
        case IllegalArgumentException badSetting -> {
          CONNECTION.outOfStep = false;
          throw badSetting;
        }
        case null, default -> throw new IOException(e.getCause());
      }
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("interrupted");
  }

  private static TuttiTimeoutException waitedInVain(int rank, Duration timeout, String what) {
    return new TuttiTimeoutException(
        "Rank %d waited %d ms for %s. Allow longer with TUTTI_TIMEOUT."
            .formatted(rank, timeout.toMillis(), what),
        new int[0]);
  }
}
