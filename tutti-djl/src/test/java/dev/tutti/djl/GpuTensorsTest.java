package dev.tutti.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.nn.core.Linear;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cuda.Doubles;
import dev.tutti.cuda.Gpu;
import dev.tutti.training.BucketHook;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Real PyTorch tensors over the memory of the driver's double, which faults if the CPU reads it.
 * The engine cannot compute there, so no step is taken.
 */
@Tag("long")
@Timeout(120)
class GpuTensorsTest {
  @BeforeAll
  static void buildTheDoubles() {
    Doubles.environment();
  }

  private static Span put(Gpu gpu, Arena arena, float... values) {
    Span span = gpu.allocate(DataType.FLOAT32, values.length, arena);
    gpu.copy(Span.of(values), span);
    return span;
  }

  private static float[] get(Gpu gpu, Span span) {
    float[] values = new float[(int) span.count()];
    gpu.copy(span, Span.of(values));
    return values;
  }

  /** The engine wraps a direct buffer without copying it. */
  private static NDArray tensorOver(NDManager manager, Span span, long... shape) {
    MemorySegment memory = span.segment();
    ByteBuffer buffer =
        MemorySegment.ofAddress(memory.address()).reinterpret(memory.byteSize()).asByteBuffer();
    return claimGpu(
        manager.create(buffer, new Shape(shape), ai.djl.ndarray.types.DataType.FLOAT32),
        span.device().deviceIndex());
  }

  private static NDArray claimGpu(NDArray array, int index) {
    try {
      Field device = array.getClass().getDeclaredField("device");
      device.setAccessible(true);
      device.set(array, Device.gpu(index));
      return array;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("PtNDArray.device", e);
    }
  }

  @Test
  void aViewIsTheTensorsOwnMemoryOnTheDefaultStream() {
    Gpu gpu = Gpu.at(1);
    try (Arena arena = Arena.ofConfined();
        NDManager manager = NDManager.newBaseManager()) {
      Span memory = put(gpu, arena, 1, 2, Float.NaN, 4, 5, 6);
      NDArray tensor = tensorOver(manager, memory, 3, 2);
      Tensors tensors = new Tensors(Device.gpu(1));

      Span row = tensors.view(claimGpu(tensor.get(1), 1), "row");
      assertThat(row.device().stream()).isEqualTo(Gpu.DEFAULT_STREAM);
      Tensors.zero(row);
      assertThat(get(gpu, memory)).containsExactly(1, 2, 0, 0, 5, 6);

      assertThatThrownBy(() -> tensors.view(claimGpu(tensor.transpose(), 1), "w"))
          .hasMessage("w must be dense and contiguous");
      assertThatThrownBy(() -> tensors.view(manager.ones(new Shape(2)), "w"))
          .hasMessageContaining("w is on cpu(), but the trainer on gpu(1)");
      assertThatThrownBy(() -> tensors.view(claimGpu(manager.ones(new Shape(2)), 1), "w"))
          .hasMessageContaining("not in the memory of GPU 1");
    }
  }

  @Test
  void parametersAreBroadcastFromGpuToGpu() {
    Tutti.builder()
        .runThreads(
            2,
            comm -> {
              Gpu gpu = Gpu.of(comm);
              try (Arena arena = Arena.ofConfined();
                  NDManager manager = NDManager.newBaseManager()) {
                Span weights = put(gpu, arena, 1 + comm.rank(), 2, 3, 4 + comm.rank());
                Block block = Linear.builder().setUnits(2).optBias(false).build();
                block.getParameters().valueAt(0).setArray(tensorOver(manager, weights, 2, 2));

                new Replica(comm, block, Device.gpu(gpu.index()), BucketHook.AVERAGE).close();

                assertThat(get(gpu, weights)).containsExactly(1, 2, 3, 4);
                assertThat(comm.devicePath().orElseThrow()).doesNotContain("staged");
                assertThat(DataParallelTrainer.deviceOf(comm)).isEqualTo(Device.cpu());
              }
            });
    assertThat(Doubles.count(Doubles.Count.VIOLATIONS)).isZero();
  }
}
