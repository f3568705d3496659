package dev.tutti.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.util.NativeResource;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;

/**
 * Finds where a PyTorch tensor lies. DJL has no public call for that: {@code toByteBuffer} first
 * copies a GPU's tensor to the CPU. The native function behind it only wraps {@code data_ptr()},
 * and reads nothing.
 */
final class Torch {
  private static final String LIBRARY = "ai.djl.pytorch.jni.PyTorchLibrary";

  private Torch() {}

  /** Returns the address of an array's first element, on whatever device that is. */
  static long address(NDArray array, String name) {
    if (!(array instanceof NativeResource<?> tensor)
        || !array.getManager().getEngine().getEngineName().equals("PyTorch")) {
      throw new IllegalArgumentException(
          "%s is on %s, where only the PyTorch engine's tensors can be reached"
              .formatted(name, array.getDevice()));
    }
    if (array.isSparse() || !(Boolean) call("torchIsContiguous", tensor)) {
      throw new IllegalArgumentException(name + " must be dense and contiguous");
    }
    if (array.size() * array.getDataType().getNumOfBytes() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(name + " has 2 GiB or more, which DJL cannot lend");
    }
    return MemorySegment.ofBuffer((ByteBuffer) call("torchDirectByteBuffer", tensor)).address();
  }

  private static Object call(String function, NativeResource<?> tensor) {
    try {
      Class<?> library = Class.forName(LIBRARY, true, tensor.getClass().getClassLoader());
      Field instance = library.getDeclaredField("LIB");
      Method method = library.getDeclaredMethod(function, long.class);
      AccessibleObject.setAccessible(new AccessibleObject[] {instance, method}, true);
      return method.invoke(instance.get(null), tensor.getHandle());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Cannot call %s.%s, which GPU tensors need; use DJL 0.36".formatted(LIBRARY, function),
          e);
    }
  }
}
