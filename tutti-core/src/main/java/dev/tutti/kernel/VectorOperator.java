package dev.tutti.kernel;

import jdk.incubator.vector.VectorOperators;

/** The Vector API's name for an operator. */
final class VectorOperator {
  private VectorOperator() {}

  /** An average's adds. */
  static VectorOperators.Binary of(Template kernel) {
    return switch (kernel.op().name()) {
      case "SUM", "AVERAGE" -> VectorOperators.ADD;
      case "PRODUCT" -> VectorOperators.MUL;
      case "MIN" -> kernel.unsigned() ? VectorOperators.UMIN : VectorOperators.MIN;
      case "MAX" -> kernel.unsigned() ? VectorOperators.UMAX : VectorOperators.MAX;
      case "BIT_AND" -> VectorOperators.AND;
      case "BIT_OR" -> VectorOperators.OR;
      case "BIT_XOR" -> VectorOperators.XOR;
      default -> throw new AssertionError(kernel.op());
    };
  }
}
