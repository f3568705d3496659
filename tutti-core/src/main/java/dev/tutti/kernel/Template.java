package dev.tutti.kernel;

import static java.util.Objects.requireNonNull;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Makes a private copy of a template class for one type and operator. In the copy they are static
 * constants, which the JIT needs to emit one instruction for the operator, and the copy has
 * profiles of its own. So each loop is written once and still compiles as if written for its case.
 *
 * <p>A template reads its case with {@link #of}, and has no nested classes or lambdas.
 *
 * @param home the class of a kernel's {@code left} and {@code out}
 * @param scalar the scalar kernel that a vector kernel leaves its tail to
 */
record Template(DataType type, ReduceOp op, Class<?> home, @Nullable Kernel scalar) {

  static Template of(MethodHandles.Lookup copy) {
    try {
      return MethodHandles.classData(copy, "_", Template.class);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  <T> T instantiate(String className, Class<T> kind) {
    try (InputStream code = Template.class.getResourceAsStream(className + ".class")) {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(requireNonNull(code).readAllBytes(), this, true)
          .lookupClass()
          .asSubclass(kind)
          .getDeclaredConstructor()
          .newInstance();
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load " + className + " for " + op + " " + type, e);
    }
  }

  /**
   * Casts a segment to its constant class. Plain arrays are indexed instead: a view of one would be
   * allocated on every call that C2 has not compiled, and on some that it has.
   */
  static MemorySegment view(Class<?> home, Object segment) {
    return (MemorySegment) home.cast(segment);
  }

  /** Combines two floats. With a constant operator it compiles to that case alone. */
  @SuppressWarnings("ReferenceEquality") // The built-in operators are constants.
  static float apply(ReduceOp op, float a, float b) {
    if (op == ReduceOp.SUM) {
      return a + b;
    }
    if (op == ReduceOp.AVERAGE) {
      return (a + b) / 2;
    }
    if (op == ReduceOp.PRODUCT) {
      return a * b;
    }
    return op == ReduceOp.MIN ? Math.min(a, b) : Math.max(a, b);
  }

  boolean unsigned() {
    return type.name().startsWith("U");
  }
}
