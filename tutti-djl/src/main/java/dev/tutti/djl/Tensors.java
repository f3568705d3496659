package dev.tutti.djl;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.cuda.Gpu;
import dev.tutti.device.Allocation;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Views of an engine's own memory, on the one device that a rank trains on. */
final class Tensors {
  private final Device device;

  /** Its spans are on CUDA's default stream, where PyTorch queues the work that DJL gives it. */
  private final @Nullable Gpu gpu;

  Tensors(Device device) {
    this.device = device;
    gpu = device.isGpu() ? Gpu.at(device.getDeviceId()) : null;
  }

  /**
   * Returns the array's memory. The view is valid until the array is closed or an optimizer updates
   * it, which may move it.
   */
  Span view(NDArray array, String name) {
    // A trainer would train a copy of such a parameter, whose gradient Tutti cannot see.
    if (!array.getDevice().equals(device)) {
      throw new IllegalArgumentException(
          "%s is on %s, but the trainer on %s; give the model the trainer's device"
              .formatted(name, array.getDevice(), device));
    }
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
    if (gpu != null) {
      return gpu.wrap(Torch.address(array, name), type, array.size());
    }
    // Where an engine cannot lend its memory it silently gives a copy, and then each is another.
    MemorySegment memory = MemorySegment.ofBuffer(array.toByteBuffer(true));
    if (!memory.equals(MemorySegment.ofBuffer(array.toByteBuffer(true)))) {
      throw new IllegalArgumentException(
          "%s, on %s, cannot be reached where it lies; it must be contiguous, and on the CPU or a GPU"
              .formatted(name, array.getDevice()));
    }
    return Span.of(memory, type);
  }

  /** Clears a view, after the engine's work on it. Multiplying by zero would keep a NaN. */
  static void zero(Span view) {
    MemorySegment memory = view.segment();
    if (view.device() instanceof Allocation home) {
      home.device().zero(memory.address(), memory.byteSize(), home.stream());
    } else {
      memory.fill((byte) 0);
    }
  }
}
