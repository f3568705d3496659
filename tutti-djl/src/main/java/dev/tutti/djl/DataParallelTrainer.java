package dev.tutti.djl;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.engine.Engine;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.TrainingConfig;
import ai.djl.training.dataset.Batch;
import ai.djl.training.dataset.Dataset;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.translate.TranslateException;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.training.BucketHook;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A trainer whose ranks start from rank 0's parameters and take each step together. Use it in place
 * of {@link Model#newTrainer}.
 *
 * <p>A step's gradient is the mean of the ranks', each weighted by its number of samples. For a
 * loss that is a mean over the first axis, that is the gradient of the whole batch.
 */
public final class DataParallelTrainer extends Trainer {
  private final Communicator comm;
  private final Optimizer optimizer;
  private final BucketHook hook;
  private @Nullable Replica replica;

  /** The size of the latest forward pass's batch. */
  private long batchSize = 1;

  /** How many samples the gradients hold. */
  private long samples;

  private long backwardPasses;

  /** Whether an epoch has ended with gradients left for one more step. */
  private boolean joinsAfterStep;

  public DataParallelTrainer(Communicator comm, Model model, TrainingConfig config) {
    this(comm, model, config, BucketHook.AVERAGE);
  }

  /** Makes a trainer that averages with a hook, such as {@link BucketHook#BFLOAT16}. */
  public DataParallelTrainer(
      Communicator comm, Model model, TrainingConfig config, BucketHook hook) {
    super(prepared(comm, model, config), config);
    this.comm = comm;
    this.hook = hook;
    optimizer = config.getOptimizer();
  }

  /**
   * Returns the device for a rank's model and trainer: the engine's GPUs are dealt out by local
   * rank, and if it has none this is the CPU.
   */
  public static Device deviceOf(Communicator comm) {
    int gpus = Engine.getInstance().getGpuCount();
    return gpus == 0 ? Device.cpu() : Device.gpu(comm.localRank() % gpus);
  }

  /** Only an engine's own {@code newTrainer} sets the initializers and thaws a loaded model. */
  private static Model prepared(Communicator comm, Model model, TrainingConfig config) {
    if (config.getDevices().length != 1) {
      throw new IllegalArgumentException(
          "DataParallelTrainer on rank %d: a rank trains on one device; use optDevices(new Device[] {DataParallelTrainer.deviceOf(comm)})"
              .formatted(comm.rank()));
    }
    var silent = new DefaultTrainingConfig(config.getLossFunction());
    config.getInitializers().forEach(pair -> silent.optInitializer(pair.getKey(), pair.getValue()));
    model.newTrainer(silent).close();
    return model;
  }

  /** Also checks that all ranks have the same model, and copies rank 0's parameters. */
  @Override
  public void initialize(Shape... shapes) {
    super.initialize(shapes);
    replicate();
  }

  private Replica replicate() {
    if (replica != null) {
      replica.close();
    }
    replica = new Replica(comm, getModel().getBlock(), getDevices()[0], hook);
    return replica;
  }

  private Replica replica() {
    return replica == null || replica.isStale() ? replicate() : replica;
  }

  @Override
  public NDList forward(NDList input) {
    beforeForward(input);
    return super.forward(input);
  }

  @Override
  public NDList forward(NDList data, NDList labels) {
    beforeForward(data);
    return super.forward(data, labels);
  }

  private void beforeForward(NDList data) {
    if (replica == null) {
      replicate(); // A loaded model is not initialized.
    }
    batchSize = data.isEmpty() || data.head().isScalar() ? 1 : data.head().size(0);
  }

  @Override
  public GradientCollector newGradientCollector() {
    GradientCollector engines = super.newGradientCollector();
    return new GradientCollector() {
      @Override
      public void backward(NDArray target) {
        engines.backward(target);
        samples += batchSize;
        backwardPasses++;
        joinsAfterStep = false;
      }

      @Override
      public void zeroGradients() {
        engines.zeroGradients();
        samples = 0;
      }

      @Override
      public void close() {
        engines.close();
      }
    };
  }

  /** Averages the gradients of all backward passes since the last step, and applies them. */
  @Override
  public void step() {
    long begin = System.nanoTime();
    if (samples == 0) {
      throw new IllegalStateException(
          "step on rank %d: there are no gradients; call backward() on this trainer's newGradientCollector() first"
              .formatted(comm.rank()));
    }
    stepTogether();
    addMetric("step", begin);
    if (joinsAfterStep) {
      join();
    }
  }

  /** Returns whether any rank had samples, and so whether there was a step. */
  private boolean stepTogether() {
    Replica current = replica();
    long own = samples;
    long total = comm.allReduce(own, ReduceOp.SUM);
    samples = 0;
    if (total > 0) {
      current.step((double) (own * comm.size()) / total, optimizer);
    }
    return total > 0;
  }

  /**
   * Follows the other ranks' steps, adding nothing, until all have run out of batches. An epoch
   * over {@link #iterateDataset} ends with it. Call it to end an epoch of any other kind, or one in
   * which this rank had no batch.
   */
  public void join() {
    joinsAfterStep = false;
    boolean stepped = true;
    while (stepped) {
      stepped = stepTogether();
    }
  }

  /** If this rank trains on the batches, it {@link #join}s the others after its last step. */
  @Override
  public Iterable<Batch> iterateDataset(Dataset dataset) throws IOException, TranslateException {
    Iterable<Batch> batches = super.iterateDataset(dataset);
    return () -> new Epoch(batches.iterator());
  }

  private final class Epoch implements Iterator<Batch> {
    private final Iterator<Batch> batches;
    private long passesBefore = backwardPasses;

    Epoch(Iterator<Batch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean hasNext() {
      boolean more = batches.hasNext();
      if (!more && backwardPasses > passesBefore) {
        passesBefore = backwardPasses;
        joinsAfterStep = true;
        if (samples == 0) {
          join();
        }
      }
      return more;
    }

    @Override
    public Batch next() {
      return batches.next();
    }
  }

  /** Leaves the communicator open. */
  @Override
  public void close() {
    if (replica != null) {
      replica.close();
    }
    super.close();
  }
}
