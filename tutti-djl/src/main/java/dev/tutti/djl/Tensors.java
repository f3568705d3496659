package dev.tutti.djl;

import ai.djl.ndarray.NDArray;
import dev.tutti.DataType;
import dev.tutti.Span;
import java.lang.foreign.MemorySegment;

/** Views of an engine's own memory. */
final class Tensors {
  private Tensors() {}

  /**
   * Returns the array's memory. The view is valid until the array is closed or an optimizer updates
   * it, which may move it.
   */
  static Span view(NDArray array, String name) {
    DataType type =
        switch (array.getDataType()) {
          case BOOLEAN -> DataType.UINT8;
          case COMPLEX64, STRING, UNKNOWN ->
              throw new IllegalArgumentException(
                  name + " is " + array.getDataType() + ", which Tutti has no type for");
          default -> DataType.valueOf(array.getDataType().name());
        };
    if (array.isEmpty()) {
      return Span.of(MemorySegment.NULL, type);
    }
    // Where an engine cannot lend its memory it silently gives a copy, and then each is another.
    MemorySegment memory = MemorySegment.ofBuffer(array.toByteBuffer(true));
    if (!memory.equals(MemorySegment.ofBuffer(array.toByteBuffer(true)))) {
      throw new IllegalArgumentException(
          "%s, on %s, cannot be reached where it lies; it must be contiguous and on the CPU"
              .formatted(name, array.getDevice()));
    }
    return Span.of(memory, type);
  }
}
