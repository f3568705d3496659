import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import ai.djl.translate.TranslateException;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.djl.DataParallelTrainer;
import dev.tutti.djl.ShardedSampler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Trains a multilayer perceptron on a CSV file or on generated data, and tests it on a fifth that
 * was held out. The script {@code train-mlp} runs it. The lines marked "Tutti" make it parallel.
 */
public final class TrainMlp {
  private static final int EPOCHS = 30;
  private static final int BATCH = 64;
  private static final int HIDDEN = 128;
  private static final int SEED = 1;

  public static void main(String[] args) throws IOException, TranslateException {
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    boolean trained;
    try (Communicator comm = Tutti.connect()) { // Tutti
      Samples samples = load(comm, args);
      trained = samples != null;
      if (trained) {
        train(comm, samples);
      }
    }
    System.exit(trained ? 0 : 1);
  }

  /** Returns null on every rank if any cannot read the file. The lowest of those says why. */
  private static Samples load(Communicator comm, String[] args) {
    Samples samples = null;
    String problem = null;
    try {
      samples = args.length == 0 ? Samples.generate(SEED) : Samples.read(Path.of(args[0]));
    } catch (IOException e) {
      problem = "TrainMlp: cannot use " + args[0] + ": " + e.getMessage();
    }
    long failed = comm.allReduce(problem == null ? comm.size() : comm.rank(), ReduceOp.MIN);
    if (failed == comm.rank()) {
      System.err.println(problem);
    }
    return failed == comm.size() ? samples : null;
  }

  private static void train(Communicator comm, Samples all) throws IOException, TranslateException {
    List<Samples> parts = all.splitAndScale(SEED);
    var config =
        new DefaultTrainingConfig(Loss.softmaxCrossEntropyLoss())
            .optOptimizer(Optimizer.adam().optLearningRateTracker(Tracker.fixed(0.01f)).build());
    try (Model model = Model.newInstance("mlp")) {
      NDManager manager = model.getNDManager();
      manager.getEngine().setRandomSeed(SEED);
      model.setBlock(
          new SequentialBlock()
              .add(Linear.builder().setUnits(HIDDEN).build())
              .add(Activation.reluBlock())
              .add(Linear.builder().setUnits(all.classes()).build()));
      ArrayDataset dataset =
          new ArrayDataset.Builder()
              .setData(manager.create(parts.getFirst().features()))
              .optLabels(manager.create(parts.getFirst().labels()))
              .setSampling(ShardedSampler.shuffled(comm, BATCH, SEED)) // Tutti
              .build();
      try (Trainer trainer = new DataParallelTrainer(comm, model, config)) { // Tutti
        trainer.initialize(new Shape(1, all.width()));
        EasyTrain.fit(trainer, EPOCHS, dataset, null);
        if (comm.rank() == 0) {
          IO.println(all);
          IO.println(test(trainer, parts.getLast()));
        }
      }
    }
  }

  private static String test(Trainer trainer, Samples heldOut) {
    NDManager manager = trainer.getManager();
    NDArray scores = trainer.evaluate(new NDList(manager.create(heldOut.features()))).head();
    long right = scores.argMax(1).eq(manager.create(heldOut.labels())).countNonzero().getLong();
    int count = heldOut.labels().length;
    return String.format(
        Locale.ROOT, "held-out accuracy %.1f%% (%d of %d)", 100.0 * right / count, right, count);
  }
}
