package dev.tutti.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.Device;
import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.dataset.Batch;
import ai.djl.training.initializer.NormalInitializer;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import dev.tutti.Communicator;
import dev.tutti.MismatchException;
import dev.tutti.Tutti;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** A rank's program. It trains each model twice: with DJL's own trainer alone, and in parallel. */
final class Scenarios {
  private static final int WIDTH = 5;
  private static final int BATCH = 16;

  private interface Loop {
    void run(Trainer trainer, ArrayDataset dataset) throws Exception;
  }

  private record Scenario(int samples, Supplier<Block> block, boolean adam, Loop loop) {}

  private Scenarios() {}

  public static void main(String[] args) throws Exception {
    try (Communicator comm = Tutti.connect()) {
      // The last batch has one sample, so that all ranks but one run out early.
      compare(comm, new Scenario(49, () -> mlp(7), false, Scenarios::fit));
      compare(comm, new Scenario(40, () -> mlp(60_000), false, Scenarios::fit));
      compare(comm, new Scenario(40, () -> mlp(7), true, Scenarios::fit));
      compare(comm, new Scenario(40, () -> mlp(7), false, Scenarios::freezeAndThaw));
      compare(comm, new Scenario(80, () -> mlp(7), false, Scenarios::accumulate));
      runningStatisticsAreShared(comm);
      mistakesAreNamed(comm);
      IO.println("passed");
    }
  }

  private static Block mlp(int hidden) {
    return new SequentialBlock()
        .add(Linear.builder().setUnits(hidden).build())
        .add(Activation.tanhBlock())
        .add(Linear.builder().setUnits(3).build());
  }

  private static void fit(Trainer trainer, ArrayDataset dataset) throws Exception {
    EasyTrain.fit(trainer, 2, dataset, null);
  }

  private static void freezeAndThaw(Trainer trainer, ArrayDataset dataset) throws Exception {
    Block first = trainer.getModel().getBlock().getChildren().valueAt(0);
    first.freezeParameters(true);
    fit(trainer, dataset);
    first.freezeParameters(false);
    fit(trainer, dataset);
  }

  /** Takes one step for the whole epoch, after the last batch. */
  private static void accumulate(Trainer trainer, ArrayDataset dataset) throws Exception {
    for (int epoch = 0; epoch < 2; epoch++) {
      for (Batch batch : trainer.iterateDataset(dataset)) {
        EasyTrain.trainBatch(trainer, batch);
      }
      trainer.step();
    }
  }

  private static void compare(Communicator comm, Scenario scenario) throws Exception {
    Map<String, float[]> alone = trainAlone(comm, scenario);
    Map<String, float[]> together = train(comm, scenario, true);
    Map<String, float[]> untrained =
        trainAlone(comm, new Scenario(scenario.samples, scenario.block, false, (_, _) -> {}));
    alone.forEach(
        (name, values) -> {
          assertThat(together.get(name)).as(name).containsExactly(values, within(1e-5f));
          assertThat(values).as(name).isNotEqualTo(untrained.get(name));
        });
  }

  private static void runningStatisticsAreShared(Communicator comm) throws Exception {
    Supplier<Block> block =
        () -> new SequentialBlock().add(BatchNorm.builder().build()).add(mlp(7));
    Scenario scenario = new Scenario(48, block, false, Scenarios::fit);
    String mean = "01BatchNorm_runningMean";
    assertThat(train(comm, scenario, true).get(mean))
        .doesNotContain(0)
        .containsExactly(trainAlone(comm, scenario).get(mean), within(1e-6f));
  }

  private static void mistakesAreNamed(Communicator comm) {
    Scenario idle = new Scenario(16, () -> mlp(7), false, (trainer, _) -> trainer.step());
    assertThatThrownBy(() -> train(comm, idle, true)).hasMessageContaining("no gradients");

    Scenario unlike = new Scenario(16, () -> mlp(comm.rank() == 1 ? 8 : 7), false, (_, _) -> {});
    assertThatThrownBy(() -> train(comm, unlike, true))
        .isInstanceOf(MismatchException.class)
        .hasMessageContaining("rank 1 has 01Linear_weight FLOAT32[8, 5]");

    try (NDManager manager = NDManager.newBaseManager()) {
      NDArray transposed = manager.ones(new Shape(2, 3)).transpose();
      assertThatThrownBy(() -> new Tensors(Device.cpu()).view(transposed, "w"))
          .hasMessageContaining("contiguous");
    }
  }

  private static Map<String, float[]> trainAlone(Communicator comm, Scenario scenario)
      throws Exception {
    try (Communicator self = comm.subgroup(comm.rank())) {
      return train(self, scenario, false);
    }
  }

  /** Returns the parameters, having checked that all ranks have the same bits. */
  private static Map<String, float[]> train(Communicator comm, Scenario scenario, boolean parallel)
      throws Exception {
    Tracker rate = Tracker.fixed(0.01f);
    var config =
        new DefaultTrainingConfig(Loss.l2Loss())
            .optInitializer(new NormalInitializer(0.01f), Parameter.Type.WEIGHT)
            .optOptimizer(
                scenario.adam
                    ? Optimizer.adam().optLearningRateTracker(rate).build()
                    : Optimizer.sgd().setLearningRateTracker(rate).optMomentum(0.9f).build());
    try (Model model = Model.newInstance("test")) {
      model.setBlock(scenario.block.get());
      ArrayDataset dataset = dataset(comm, model.getNDManager(), scenario.samples);
      model.getNDManager().getEngine().setRandomSeed(comm.rank());
      try (Trainer trainer =
          parallel ? new DataParallelTrainer(comm, model, config) : model.newTrainer(config)) {
        trainer.initialize(new Shape(1, WIDTH));
        scenario.loop.run(trainer, dataset);
      }
      Map<String, float[]> parameters = new LinkedHashMap<>();
      for (var named : model.getBlock().getParameters()) {
        float[] own = named.getValue().getArray().toFloatArray();
        float[] first = own.clone();
        comm.broadcast(first, 0);
        assertThat(own).as(named.getKey()).isEqualTo(first);
        parameters.put(named.getKey(), own);
      }
      return parameters;
    }
  }

  private static ArrayDataset dataset(Communicator comm, NDManager manager, int samples) {
    manager.getEngine().setRandomSeed(42);
    return new ArrayDataset.Builder()
        .setData(manager.randomNormal(new Shape(samples, WIDTH)))
        .optLabels(manager.randomNormal(new Shape(samples, 3)))
        .setSampling(ShardedSampler.shuffled(comm, BATCH, 7))
        .build();
  }
}
