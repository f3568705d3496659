import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.util.List;
import java.util.Locale;

/**
 * Fits a line by gradient descent, loses a rank on the way, and still finds y = 3x + 2.
 *
 * <pre>
 * bin/tutti run -n 4 examples/Elastic.java                                       # 3 go on
 * bin/tutti run -n 4 --max-failures 1 --replace examples/Elastic.java --rejoin   # 4 go on
 * </pre>
 *
 * Every rank holds the whole model, and any rank can read any point, so a death loses nothing.
 */
public final class Elastic {
  private static final int POINTS = 100_000;
  private static final int STEPS = 200;
  private static final int FATAL_STEP = 10;
  private static final double LEARNING_RATE = 0.5;

  private final boolean rejoin;

  /** The slope and the intercept. */
  private double[] model = new double[2];

  private long step;
  private boolean doomed;

  private Elastic(boolean rejoin) {
    this.rejoin = rejoin;
  }

  public static void main(String[] args) {
    new Elastic(List.of(args).contains("--rejoin")).run();
  }

  private void run() {
    Communicator comm = Tutti.connect();
    try {
      while (true) {
        try {
          catchUp(comm);
          fit(comm);
          return;
        } catch (PeerFailedException failure) {
          comm = recover(comm);
          if (comm.rank() == 0) {
            IO.println("Lost rank " + failure.rank() + "; going on with " + comm.size() + " ranks");
          }
        }
      }
    } finally {
      comm.close();
    }
  }

  private Communicator recover(Communicator failed) {
    if (!rejoin) {
      return failed.shrink();
    }
    failed.close();
    return Tutti.connect(); // A new generation, which waits for the replacement.
  }

  /** A call can end on some ranks and fail on others, and a replacement knows nothing. */
  private void catchUp(Communicator comm) {
    long latest = comm.allReduce(step, ReduceOp.MAX);
    long ahead = comm.allReduce(step == latest ? comm.rank() : -1L, ReduceOp.MAX);
    double[] received = model.clone(); // The output of a call that fails is undefined.
    comm.broadcast(received, (int) ahead);
    model = received;
    step = latest;
    doomed = step == 0 && comm.size() > 1 && comm.rank() == comm.size() - 1;
  }

  private void fit(Communicator comm) {
    for (; step < STEPS; step++) {
      if (doomed && step == FATAL_STEP) {
        // To its peers this is kill -9. Any status but 0 is a failure to the launcher as well.
        Runtime.getRuntime().halt(rejoin ? 1 : 0);
      }
      double[] gradient = gradientOfShare(comm.rank(), comm.size());
      comm.allReduce(gradient, ReduceOp.SUM);
      model[0] -= LEARNING_RATE * gradient[0];
      model[1] -= LEARNING_RATE * gradient[1];
    }
    if (comm.rank() == 0) {
      IO.println(String.format(Locale.ROOT, "y = %.6f x + %.6f", model[0], model[1]));
    }
  }

  /** The noise cancels only over all the points, so a share that was dropped would show. */
  private double[] gradientOfShare(int rank, int size) {
    double[] gradient = new double[2];
    for (int point = rank; point < POINTS; point += size) {
      double x = point / 2 * 4.0 / POINTS - 1;
      double y = 3 * x + 2 + (point % 2 == 0 ? 0.5 : -0.5);
      double error = model[0] * x + model[1] - y;
      gradient[0] += error * x / POINTS;
      gradient[1] += error / POINTS;
    }
    return gradient;
  }
}
