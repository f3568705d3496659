import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A job of as many threads as there are processes, inside rank 0. The two jobs take turns, and the
 * one that is not being timed sleeps.
 */
final class ThreadRanks implements AutoCloseable {
  private static final int END = -1;

  private final Communicator processes;
  private final List<Semaphore> turns;
  private final CompletableFuture<Void> job;
  private volatile int next;
  private volatile CompletableFuture<Double> micros = new CompletableFuture<>();

  /** Starts the threads, each of which makes the same list of stopwatches. */
  ThreadRanks(Communicator processes, Function<Communicator, List<Stopwatch>> stopwatches) {
    this.processes = processes;
    turns = Stream.generate(() -> new Semaphore(0)).limit(processes.size()).toList();
    job =
        processes.rank() > 0
            ? CompletableFuture.completedFuture(null)
            : CompletableFuture.runAsync(
                () -> Tutti.runThreads(turns.size(), comm -> serve(comm, stopwatches.apply(comm))),
                task -> Thread.ofPlatform().daemon().start(task));
  }

  private void serve(Communicator comm, List<Stopwatch> stopwatches) throws InterruptedException {
    for (turns.get(comm.rank()).acquire(); next != END; turns.get(comm.rank()).acquire()) {
      double measured = stopwatches.get(next).settled();
      if (comm.rank() == 0) {
        micros.complete(measured);
      }
    }
  }

  /** Has the threads run one of their stopwatches, and returns its time on every process. */
  double time(int stopwatch) {
    double measured = 0;
    if (processes.rank() == 0) {
      micros = new CompletableFuture<>();
      order(stopwatch);
      measured = (Double) CompletableFuture.anyOf(micros, job).join();
    } else {
      // Waiting in a call would spin at first.
      LockSupport.parkNanos((Stopwatch.SETTLING_BATCHES + 2) * Stopwatch.BATCH_NANOS);
    }
    return processes.allReduce(measured, ReduceOp.MAX);
  }

  private void order(int stopwatch) {
    next = stopwatch;
    turns.forEach(Semaphore::release);
  }

  @Override
  public void close() {
    order(END);
    job.join();
  }
}
