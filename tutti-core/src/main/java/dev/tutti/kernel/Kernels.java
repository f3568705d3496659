package dev.tutti.kernel;

import static java.util.Objects.requireNonNull;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A family of kernels, each made on first use. They hold no state, so all jobs in a JVM share them
 * and their compiled code.
 */
public final class Kernels {
  private static final int OPERATORS = ReduceOp.BUILT_IN.size();
  private static final int AVERAGE_ID = ReduceOp.AVERAGE.id();

  /** The classes that a kernel's own operands may have, the likeliest first. */
  private static final Class<?>[] HOMES = {
    MemorySegment.NULL.getClass(),
    float[].class,
    MemorySegment.ofArray(new float[0]).getClass(),
    double[].class,
    MemorySegment.ofArray(new double[0]).getClass(),
    long[].class,
    MemorySegment.ofArray(new long[0]).getClass(),
    int[].class,
    MemorySegment.ofArray(new int[0]).getClass(),
    MemorySegment.ofArray(new byte[0]).getClass(),
    MemorySegment.ofArray(new short[0]).getClass(),
    MemorySegment.ofArray(new char[0]).getClass()
  };

  /** The elements of the arrays behind each of those. Chars count as shorts. */
  private static final @Nullable Class<?>[] ELEMENTS = {
    null,
    float.class,
    float.class,
    double.class,
    double.class,
    long.class,
    long.class,
    int.class,
    int.class,
    byte.class,
    short.class,
    short.class
  };

  private static final int CASES = DataType.values().length * OPERATORS;

  private static final int MIN_VECTOR_BYTES = 64;

  static final Kernels SCALAR = new Kernels(false);

  /** The vector kernels where the JVM has their module, and otherwise the scalar ones. */
  public static final Kernels BEST =
      ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent()
          ? new Kernels(true)
          : SCALAR;

  private final boolean vectors;
  private final @Nullable Kernel[] made = new Kernel[HOMES.length * CASES];
  private final @Nullable HalfPair[] pairs = new HalfPair[CASES];
  private @Nullable Conversions conversions;

  private Kernels(boolean vectors) {
    this.vectors = vectors;
  }

  /** Returns the family for blocks of a size. The Vector API takes 30 ms to load. */
  public static Kernels suiting(long bytes) {
    return bytes < MIN_VECTOR_BYTES ? SCALAR : BEST;
  }

  public boolean usesVectors() {
    return vectors;
  }

  /** Returns the type that a built-in operator accumulates a type in. */
  public static DataType accumulator(DataType type) {
    return type == DataType.FLOAT16 || type == DataType.BFLOAT16 ? DataType.FLOAT32 : type;
  }

  /** Returns the kernel that accumulates a type in native memory. An average's adds. */
  public Kernel accumulating(DataType type, ReduceOp op) {
    return requireNonNull(
        findExact(
            accumulator(type), op.id() == AVERAGE_ID ? ReduceOp.SUM : op, MemorySegment.NULL));
  }

  /**
   * Returns the kernel whose results are final as they stand, if the operator has one and the
   * memory suits it.
   *
   * @param sample memory of the kind that its {@code left} and {@code out} will be
   */
  public @Nullable Kernel findExact(DataType type, ReduceOp op, Object sample) {
    if (op.id() < 0 || op.id() == AVERAGE_ID) {
      return null;
    }
    int home = homeOf(sample);
    // A race is harmless, since kernels have no fields.
    Kernel kernel = made[index(type, op, home)];
    if (kernel != null || accumulator(type) != type || !op.supports(type) || !fits(type, home)) {
      return kernel;
    }
    return make(type, op, home);
  }

  /** As {@link #findExact}, for the average of two FLOAT32 or FLOAT64 values. */
  public @Nullable Kernel findMeanOfTwo(DataType type, Object sample) {
    int home = homeOf(sample);
    Kernel kernel = made[index(type, ReduceOp.AVERAGE, home)];
    return kernel != null || !fits(type, home) ? kernel : make(type, ReduceOp.AVERAGE, home);
  }

  /** Vectors over an array of another type are boxed, and up to 200 times slower. */
  private boolean fits(DataType type, int home) {
    Class<?> elements = ELEMENTS[home];
    return !vectors || elements == null || elements == laneOf(type);
  }

  /** Returns the Java type of a type's elements. */
  static Class<?> laneOf(DataType type) {
    return switch (type.bytes()) {
      case 1 -> byte.class;
      case 2 -> short.class;
      case 4 -> type.isFloatingPoint() ? float.class : int.class;
      default -> type.isFloatingPoint() ? double.class : long.class;
    };
  }

  /** Returns whether one kernel can take both as its {@code left} and {@code out}. */
  public static boolean areAlike(Object first, Object second) {
    return first.getClass() == second.getClass() || (Native.is(first) && Native.is(second));
  }

  private static int homeOf(Object sample) {
    if (Native.is(sample)) {
      return 0;
    }
    int home = 1;
    while (HOMES[home] != sample.getClass()) {
      home++;
    }
    return home;
  }

  private static int index(DataType type, ReduceOp op, int home) {
    return home * CASES + type.ordinal() * OPERATORS + op.id();
  }

  /** Returns the one-pass kernel for a 16-bit type, which only the vector family has. */
  @Nullable HalfPair findPair(DataType type, ReduceOp op) {
    int index = index(type, op, 0);
    if (vectors && pairs[index] == null) {
      pairs[index] =
          new Template(type, op, short[].class, null).instantiate("VectorHalfPair", HalfPair.class);
    }
    return pairs[index];
  }

  public Conversions conversions() {
    if (conversions == null) {
      conversions = vectors ? new VectorConversions() : new Conversions();
    }
    return conversions;
  }

  private synchronized Kernel make(DataType type, ReduceOp op, int home) {
    Kernel kernel = made[index(type, op, home)];
    if (kernel == null) {
      Kernel tail = vectors ? SCALAR.make(type, op, home) : null;
      kernel =
          new Template(type, op, HOMES[home], tail)
              .instantiate(vectors ? "VectorKernel" : "ScalarKernel", Kernel.class);
      made[index(type, op, home)] = kernel;
    }
    return kernel;
  }
}
