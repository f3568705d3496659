package dev.tutti.kernel;

import static java.util.Objects.requireNonNull;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The {@link Template} of the Vector API kernels. */
final class VectorKernel extends Kernel {
  private static final Template CASE = Template.of(MethodHandles.lookup());
  private static final Class<?> HOME = CASE.home();
  private static final boolean NATIVE = HOME.isInstance(MemorySegment.NULL);
  private static final Kernel TAIL = requireNonNull(CASE.scalar());
  private static final VectorSpecies<Object> SPECIES = species();
  private static final VectorOperators.Binary OPERATOR = VectorOperator.of(CASE);
  private static final int STRIDE = SPECIES.vectorByteSize();
  private static final int WIDTH_SHIFT = Integer.numberOfTrailingZeros(CASE.type().bytes());
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();
  private static final boolean FLOATS = CASE.type().isFloatingPoint();
  private static final boolean HALVES = CASE.op().equals(ReduceOp.AVERAGE);
  private static final Vector<Object> NAN = constant(Double.NaN);
  private static final Vector<Object> HALF = constant(0.5);

  @Override
  public void combine(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      int bytes) {
    int body = bytes & -STRIDE;
    if (body > 0 && HOME.isArray()) {
      loopOnArrays(left, leftAt, right, rightAt, out, outAt, body);
    } else if (body > 0) {
      loop(left, leftAt, right, rightAt, out, outAt, out, outAt, body);
    }
    if (body < bytes) {
      TAIL.combine(left, leftAt + body, right, rightAt + body, out, outAt + body, bytes - body);
    }
  }

  @Override
  public int combineTwice(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      MemorySegment copy,
      long copyAt,
      int bytes) {
    int body = NATIVE ? bytes & -STRIDE : 0;
    if (body > 0) {
      loop(left, leftAt, right, rightAt, out, outAt, copy, copyAt, body);
    }
    return body;
  }

  // The loops spell out the same expression because a vector that crosses a call is boxed
  // whenever the JIT declines to inline it.

  /**
   * In native memory it always stores twice, if only to the same place. That costs little, and the
   * first long call then finds the code that short ones have had compiled.
   */
  private static void loop(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      Object copy,
      long copyAt,
      int bytes) {
    MemorySegment a = Template.view(HOME, left);
    MemorySegment b = Native.cast(right);
    MemorySegment c = Template.view(HOME, out);
    MemorySegment d = Template.view(HOME, copy);
    for (long i = 0; Loops.below(i, bytes); i += STRIDE) {
      Vector<Object> result =
          SPECIES
              .fromMemorySegment(a, leftAt + i, ORDER)
              .lanewise(OPERATOR, SPECIES.fromMemorySegment(b, rightAt + i, ORDER));
      if (HALVES) {
        result = result.lanewise(VectorOperators.MUL, HALF);
      }
      if (FLOATS) {
        result = result.blend(NAN, result.compare(VectorOperators.NE, result));
      }
      result.intoMemorySegment(c, outAt + i, ORDER);
      if (NATIVE) {
        result.intoMemorySegment(d, copyAt + i, ORDER);
      }
    }
  }

  private static void loopOnArrays(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      int bytes) {
    MemorySegment b = Native.cast(right);
    for (long i = 0; Loops.below(i, bytes); i += STRIDE) {
      Vector<Object> result =
          SPECIES
              .fromArray(left, (int) ((leftAt + i) >>> WIDTH_SHIFT))
              .lanewise(OPERATOR, SPECIES.fromMemorySegment(b, rightAt + i, ORDER));
      if (HALVES) {
        result = result.lanewise(VectorOperators.MUL, HALF);
      }
      if (FLOATS) {
        result = result.blend(NAN, result.compare(VectorOperators.NE, result));
      }
      Vector<?> lanes = result;
      int index = (int) ((outAt + i) >>> WIDTH_SHIFT);
      if (HOME == float[].class) {
        ((FloatVector) lanes).intoArray((float[]) out, index);
      } else if (HOME == double[].class) {
        ((DoubleVector) lanes).intoArray((double[]) out, index);
      } else if (HOME == int[].class) {
        ((IntVector) lanes).intoArray((int[]) out, index);
      } else {
        ((LongVector) lanes).intoArray((long[]) out, index);
      }
    }
  }

  @SuppressWarnings("unchecked") // All vectors here have the one species.
  private static VectorSpecies<Object> species() {
    return (VectorSpecies<Object>) VectorSpecies.ofPreferred(Kernels.laneOf(CASE.type()));
  }

  private static Vector<Object> constant(double value) {
    if (!FLOATS) {
      return SPECIES.zero();
    }
    Vector<?> lanes =
        CASE.type() == DataType.FLOAT32
            ? FloatVector.broadcast(FloatVector.SPECIES_PREFERRED, (float) value)
            : DoubleVector.broadcast(DoubleVector.SPECIES_PREFERRED, value);
    return lanes.check(SPECIES);
  }
}
