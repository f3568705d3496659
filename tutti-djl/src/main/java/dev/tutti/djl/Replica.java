package dev.tutti.djl;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.util.Pair;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.training.BucketHook;
import dev.tutti.training.DataParallel;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One rank's copy of a block, with the parameters that were frozen when it was made. */
final class Replica implements AutoCloseable {
  private record Member(String name, Parameter parameter, boolean trained) {
    boolean isStatistic() {
      Parameter.Type type = parameter.getType();
      return !trained
          && (type == Parameter.Type.RUNNING_MEAN || type == Parameter.Type.RUNNING_VAR);
    }
  }

  private final List<Member> members = new ArrayList<>();
  private final List<Member> trained;
  private final List<Member> statistics;
  private final Communicator comm;
  private final Tensors tensors;
  private final DataParallel parallel;

  /** Checks that all ranks have the same block, and copies rank 0's values. */
  Replica(Communicator comm, Block block, Device device, BucketHook hook) {
    this.comm = comm;
    tensors = new Tensors(device);
    DataParallel.Builder builder = DataParallel.builder(comm).hook(hook);
    Set<String> seen = new HashSet<>(); // Layers may share a parameter.
    for (Pair<String, Parameter> named : block.getParameters()) {
      Parameter parameter = named.getValue();
      if (seen.add(parameter.getId())) {
        Member member = new Member(named.getKey(), parameter, parameter.requiresGradient());
        members.add(member);
        Span values = tensors.view(parameter.getArray(), member.name);
        long[] shape = parameter.getArray().getShape().getShape();
        if (member.trained) {
          builder.parameter(member.name, values, shape);
        } else {
          builder.frozen(member.name, values, shape);
        }
      }
    }
    trained = members.stream().filter(Member::trained).toList();
    statistics = members.stream().filter(Member::isStatistic).toList();
    parallel = builder.build();
  }

  /** Returns whether a parameter has been frozen or thawed since. */
  boolean isStale() {
    return members.stream().anyMatch(each -> each.trained != each.parameter.requiresGradient());
  }

  /**
   * Averages the gradients and running statistics, and updates the parameters.
   *
   * @param weight how much this rank counts; the ranks' weights average 1
   */
  void step(double weight, Optimizer optimizer) {
    // The list keeps the tensors allocated for as long as a call may use their views.
    try (NDList gradients = new NDList()) {
      List<Span> views = new ArrayList<>();
      for (Member member : trained) {
        gradients.add(gradientOf(member.parameter.getArray()));
        views.add(weighted(gradients.getLast(), "the gradient of " + member.name, weight));
      }
      average(views);
      for (int i = 0; i < trained.size(); i++) {
        Parameter parameter = trained.get(i).parameter;
        optimizer.update(parameter.getId(), parameter.getArray(), gradients.get(i));
      }
    }
    // Apart from the gradients, so that a hook does not round them.
    comm.allReduce(
        statistics.stream()
            .map(each -> weighted(each.parameter.getArray(), each.name, weight))
            .toList(),
        ReduceOp.AVERAGE);
  }

  private void average(List<Span> gradients) {
    try {
      for (int i = gradients.size() - 1; i >= 0; i--) {
        parallel.ready(i, gradients.get(i));
      }
      parallel.finish();
    } catch (RuntimeException | Error thrown) {
      parallel.close(); // No call may go on using memory that the engine is about to free.
      throw thrown;
    }
  }

  /** Returns the engine's own gradient, unless that is sparse or this rank has none yet. */
  private static NDArray gradientOf(NDArray array) {
    NDArray gradient = array.getGradient();
    if (gradient.isSparse()
        || gradient.getDataType() != array.getDataType()
        || !gradient.getDevice().equals(array.getDevice())) {
      try (gradient) {
        return gradient.isSparse() ? gradient.toDense() : array.zerosLike();
      }
    }
    return gradient;
  }

  private Span weighted(NDArray array, String name, double weight) {
    if (weight != 1 && weight != 0) {
      array.muli(weight);
    }
    Span span = tensors.view(array, name);
    if (weight == 0) {
      Tensors.zero(span);
    }
    return span;
  }

  @Override
  public void close() {
    parallel.close();
  }
}
