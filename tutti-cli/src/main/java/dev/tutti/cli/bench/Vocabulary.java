package dev.tutti.cli.bench;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.util.List;

/**
 * What nccl-tests calls the values of one flag.
 *
 * @param names the name of each of {@code values}
 * @param lacking the names that Tutti has no value for
 */
record Vocabulary<T>(String noun, List<String> names, List<T> values, List<String> lacking) {
  static final Vocabulary<DataType> TYPES =
      new Vocabulary<>(
          "data type",
          List.of(
              "int8",
              "uint8",
              "int32",
              "uint32",
              "int64",
              "uint64",
              "half",
              "float",
              "double",
              "bfloat16"),
          List.of(
              DataType.INT8,
              DataType.UINT8,
              DataType.INT32,
              DataType.UINT32,
              DataType.INT64,
              DataType.UINT64,
              DataType.FLOAT16,
              DataType.FLOAT32,
              DataType.FLOAT64,
              DataType.BFLOAT16),
          List.of("f8e4m3", "f8e5m2"));

  static final Vocabulary<ReduceOp> OPERATORS =
      new Vocabulary<>(
          "operator",
          List.of("sum", "prod", "max", "min", "avg"),
          List.of(ReduceOp.SUM, ReduceOp.PRODUCT, ReduceOp.MAX, ReduceOp.MIN, ReduceOp.AVERAGE),
          List.of("mulsum"));

  static final Vocabulary<MemoryKind> MEMORY_KINDS =
      new Vocabulary<>(
          "memory kind",
          List.of("heap", "native", "shared", "device"),
          List.of(MemoryKind.values()),
          List.of());

  static final Vocabulary<Operation> COLLECTIVES =
      new Vocabulary<>("collective", Operation.NAMES, List.of(Operation.values()), List.of());

  T valueOf(String name) {
    if (!names.contains(name)) {
      String problem = lacking.contains(name) ? "Tutti does not support the" : "there is no";
      throw new IllegalArgumentException(
          "%s %s '%s'; choose from %s".formatted(problem, noun, name, String.join(", ", names)));
    }
    return values.get(names.indexOf(name));
  }

  List<T> oneOrAll(String name) {
    return name.equals("all") ? values : List.of(valueOf(name));
  }

  String nameOf(T value) {
    return names.get(values.indexOf(value));
  }
}
