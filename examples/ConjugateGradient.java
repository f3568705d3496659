import dev.tutti.Batch;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;

/**
 * Solves Poisson's equation, -∇²u = f, on the unit square with u = 0 at its edges, by conjugate
 * gradients on an n × n grid. The one optional argument is n.
 *
 * <p>Each rank holds a band of rows, inside a border of one cell. The border is zero at the
 * square's edges, and elsewhere is a <em>halo</em>: a copy of the neighbour's nearest row.
 */
public final class ConjugateGradient {
  private static final int DEFAULT_N = 200;
  private static final int MAX_N = 10_000;
  private static final double TOLERANCE = 1e-8;

  private final Communicator comm;
  private final int n;
  private final int stride;
  private final int firstRow;
  private final int rows;
  private final int above;
  private final int below;
  private int iterations;

  /**
   * The lower ranks take the rows left over, so ranks with none come last and have no neighbours.
   */
  private ConjugateGradient(Communicator comm, int n) {
    this.comm = comm;
    this.n = n;
    int rank = comm.rank();
    stride = n + 2;
    firstRow = rank * (n / comm.size()) + Math.min(rank, n % comm.size());
    rows = n / comm.size() + (rank < n % comm.size() ? 1 : 0);
    above = rows > 0 && firstRow > 0 ? rank - 1 : Communicator.NO_RANK;
    below = firstRow + rows < n ? rank + 1 : Communicator.NO_RANK;
  }

  public static void main(String[] args) {
    int status;
    try (Communicator comm = Tutti.connect()) {
      int n =
          args.length == 0
              ? DEFAULT_N
              : args[0].matches("\\d{1,9}") ? Integer.parseInt(args[0]) : 0;
      if (n >= 1 && n <= MAX_N && args.length <= 1) {
        status = new ConjugateGradient(comm, n).solveAndCheck() ? 0 : 1;
      } else {
        if (comm.rank() == 0) {
          System.err.println("Usage: ConjugateGradient [N], where N is from 1 to " + MAX_N);
        }
        comm.barrier(); // A launcher ends the job when any rank fails, so let rank 0 speak first.
        status = 2;
      }
    }
    System.exit(status);
  }

  private boolean solveAndCheck() {
    double[] f = sample(ConjugateGradient::source);
    double[] u = solve(f);

    // The residual that the iteration carries along drifts, so compute it afresh.
    double[] residual = new double[f.length];
    applyLaplacian(u, residual);
    combine(residual, -1, 1, f);
    double relative = Math.sqrt(dot(residual, residual) / dot(f, f));
    double[] error = sample(ConjugateGradient::solution);
    combine(error, 1, -1, u);
    double rootMeanSquare = Math.sqrt(dot(error, error)) / n;

    boolean passed = relative <= 10 * TOLERANCE;
    if (comm.rank() == 0) {
      IO.println(
          String.format(
              Locale.ROOT,
              "%d x %d grid, %d iterations, residual %.1e, error %.2e: %s",
              n,
              n,
              iterations,
              relative,
              rootMeanSquare,
              passed ? "converged" : "FAILED"));
    }
    return passed;
  }

  /** Every rank gets the same bits from an all-reduce, so all leave the loop together. */
  private double[] solve(double[] f) {
    double[] u = new double[f.length];
    double[] residual = f.clone();
    double[] direction = f.clone();
    double[] product = new double[f.length];
    double squared = dot(residual, residual);
    double goal = squared * TOLERANCE * TOLERANCE;
    for (; squared > goal && iterations < 10 * n; iterations++) {
      applyLaplacian(direction, product);
      double step = squared / dot(direction, product);
      combine(u, 1, step, direction);
      combine(residual, 1, -step, product);
      double previous = squared;
      squared = dot(residual, residual);
      combine(direction, squared / previous, 1, residual);
    }
    return u;
  }

  /** Applies the five-point stencil of -∇². */
  private void applyLaplacian(double[] in, double[] out) {
    comm.exchange(
        new Batch()
            .send(row(in, 1), above, 0)
            .send(row(in, rows), below, 0)
            .receive(row(in, 0), above, 0)
            .receive(row(in, rows + 1), below, 0));
    double scale = (n + 1.0) * (n + 1.0);
    for (int row = 1; row <= rows; row++) {
      for (int at = row * stride + 1; at <= row * stride + n; at++) {
        out[at] =
            scale * (4 * in[at] - in[at - 1] - in[at + 1] - in[at - stride] - in[at + stride]);
      }
    }
  }

  private Span row(double[] band, int row) {
    return Span.of(band).slice(row * stride + 1L, n);
  }

  private double dot(double[] a, double[] b) {
    double sum = 0;
    for (int at = stride; at < (rows + 1) * stride; at++) {
      sum += a[at] * b[at];
    }
    return comm.allReduce(sum, ReduceOp.SUM);
  }

  /** Sets x to ax + by. */
  private void combine(double[] x, double a, double b, double[] y) {
    for (int at = stride; at < (rows + 1) * stride; at++) {
      x[at] = a * x[at] + b * y[at];
    }
  }

  private double[] sample(DoubleBinaryOperator function) {
    double[] band = new double[(rows + 2) * stride];
    for (int row = 1; row <= rows; row++) {
      for (int column = 1; column <= n; column++) {
        band[row * stride + column] =
            function.applyAsDouble(column / (n + 1.0), (firstRow + row) / (n + 1.0));
      }
    }
    return band;
  }

  /** The exact answer, which the grid's approaches as 1/n². */
  private static double solution(double x, double y) {
    return Math.sin(Math.PI * x) * y * (1 - y) * Math.exp(x);
  }

  /** Is -∇² of {@link #solution}. */
  private static double source(double x, double y) {
    double sine = Math.sin(Math.PI * x);
    double alongX = (Math.PI * Math.PI - 1) * sine - 2 * Math.PI * Math.cos(Math.PI * x);
    return Math.exp(x) * (alongX * y * (1 - y) + 2 * sine);
  }
}
