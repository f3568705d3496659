package dev.tutti.training;

import dev.tutti.Span;
import dev.tutti.composite.Spans;
import java.util.List;

/** One of a model's tensors, as its builder was told of it. */
record Tensor(String name, Span values, List<Long> shape, boolean trained) {
  long bytes() {
    return values.segment().byteSize();
  }

  /** Checks what one rank can, alone. */
  void check() {
    Spans.checkWritableAnywhere(values, name);
    double elements = shape.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
    if (elements != (double) values.count() || shape.stream().anyMatch(size -> size < 0)) {
      throw new IllegalArgumentException(name + " is " + values + ", but its shape is " + shape);
    }
    if (trained && !values.type().isFloatingPoint()) {
      throw new IllegalArgumentException(
          name + " is " + values + ", which has no gradient; add it with frozen()");
    }
  }

  /** A bucket has one stream, and a communicator one device. */
  static void checkOneStream(List<Tensor> tensors) {
    List<Tensor> onDevice = tensors.stream().filter(each -> each.values.device() != null).toList();
    for (Tensor tensor : onDevice) {
      Tensor first = onDevice.getFirst();
      if (!Memory.shareStream(tensor.values, first.values)) {
        throw new IllegalArgumentException(
            first.name + " and " + tensor.name + " are on different devices or streams");
      }
    }
  }

  /** Returns what the ranks must agree on. */
  String description() {
    return (trained ? "" : "frozen ")
        + name
        + " "
        + values.type()
        + shape
        + (values.device() == null ? "" : " on a device");
  }
}
