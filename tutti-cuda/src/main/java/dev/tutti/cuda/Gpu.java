package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.CU_STREAM_PER_THREAD;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.config.Variables;
import dev.tutti.device.Allocation;
import dev.tutti.device.Lease;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;

/**
 * A GPU, and one of its streams. It makes spans that a {@link Communicator} takes as it does any
 * other. A call on them starts after what is already queued on that stream, and is done when its
 * results are in the GPU's memory. Any thread may use it.
 *
 * <p>Where there is no driver or no GPU, asking for one throws a {@link TuttiException} that says
 * so in one line.
 */
public final class Gpu {
  /** CUDA's legacy default stream, which is ordered with every stream that has not opted out. */
  public static final long DEFAULT_STREAM = 0;

  /** Bounds the host memory that a copy takes. */
  private static final long COPY_BYTES = 8 << 20;

  private final CudaDevice device;
  private final long stream;

  private Gpu(CudaDevice device, long stream) {
    this.device = device;
    this.stream = stream;
  }

  /**
   * Returns the GPU of a rank: the visible ones are dealt out by local rank. Ask the job's first
   * communicator, since local ranks change in a split.
   */
  public static Gpu of(Communicator comm) {
    return choose(count -> comm.localRank() % count);
  }

  /** Returns a GPU by its number among those that this process can see. */
  public static Gpu at(int index) {
    return choose(_ -> index);
  }

  private static Gpu choose(IntUnaryOperator chooser) {
    Driver driver = driver();
    int count = count(driver);
    int index = chooser.applyAsInt(count);
    if (index < 0 || index >= count) {
      throw new IllegalArgumentException(
          "index is %d, but the GPUs are 0 to %d".formatted(index, count - 1));
    }
    return new Gpu(new CudaDevice(driver, index), DEFAULT_STREAM);
  }

  /** Returns how many GPUs this process can see, which is at least one. */
  public static int count() {
    return count(driver());
  }

  private static int count(Driver driver) {
    int count = (int) driver.ask(DriverCall.COUNT, 0);
    if (count == 0) {
      throw unavailable("the CUDA driver finds none. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
    }
    return count;
  }

  private static Driver driver() {
    try {
      return new Driver(new Variables(System.getenv()));
    } catch (IOException e) {
      throw unavailable(String.valueOf(e.getMessage()));
    }
  }

  /** The fault is the machine's, so a stack trace would tell nothing. */
  private static TuttiException unavailable(String reason) {
    TuttiException missing = new TuttiException("Device memory needs a GPU, but " + reason);
    missing.setStackTrace(new StackTraceElement[0]);
    return missing;
  }

  public int index() {
    return device.index();
  }

  /**
   * Returns a view of this GPU whose spans are ordered on another stream.
   *
   * @param stream a {@code CUstream} or {@code cudaStream_t} of the GPU's primary context, which
   *     must outlive the calls on those spans
   */
  public Gpu onStream(long stream) {
    if (stream == CU_STREAM_PER_THREAD) {
      throw new IllegalArgumentException(
          "stream is the per-thread stream, but other threads advance calls; create a stream");
    }
    return new Gpu(device, stream);
  }

  /**
   * Returns zeroed memory, which is freed once an arena is closed and no call uses it.
   *
   * @throws OutOfMemoryError if the GPU has no room
   */
  public Span allocate(DataType type, long count, Arena arena) {
    long bytes = span(new Lease(() -> {}), 0, type, count).segment().byteSize();
    long address = device.allocate(bytes);
    Lease lease = new Lease(() -> device.free(address));
    try {
      device.zero(address, bytes, stream);
      device.synchronize(stream);
      var _ = MemorySegment.NULL.reinterpret(arena, _ -> lease.close());
    } catch (RuntimeException failure) {
      lease.close();
      throw failure;
    }
    return span(lease, address, type, count);
  }

  /** Views memory of this GPU that another library owns, and must keep until calls on it end. */
  public Span wrap(long address, DataType type, long count) {
    Span span = span(new Lease(() -> {}), address, type, count);
    long bytes = span.segment().byteSize();
    if (bytes > 0 && !(device.holds(address) && device.holds(address + bytes - 1))) {
      throw new IllegalArgumentException(
          "the %d bytes at 0x%x are not in the memory of GPU %d"
              .formatted(bytes, address, index()));
    }
    return span;
  }

  /** Views a span of this GPU as ordered on this view's stream. */
  public Span view(Span span) {
    return span(own(span).lease(), span.segment().address(), span.type(), span.count());
  }

  private Span span(Lease lease, long address, DataType type, long count) {
    return Span.of(new Allocation(device, stream, lease), address, type, count);
  }

  private Allocation own(Span span) {
    if (span.device() instanceof Allocation allocation && allocation.deviceIndex() == index()) {
      return allocation;
    }
    throw new IllegalArgumentException(span + " is not in the memory of GPU " + index());
  }

  /**
   * Copies to this GPU, from it or within it, after what is queued on the spans' streams. It
   * returns when the copy is done.
   */
  public void copy(Span from, Span to) {
    if (from.type() != to.type() || from.count() != to.count()) {
      throw new IllegalArgumentException("from is %s, but to is %s".formatted(from, to));
    }
    if (from.overlaps(to)) {
      throw new IllegalArgumentException("to overlaps from");
    }
    if (from.device() == null) {
      holding(to, () -> copyThroughHost(from, to, true));
    } else if (to.device() == null) {
      holding(from, () -> copyThroughHost(to, from, false));
    } else {
      holding(from, () -> holding(to, () -> copyWithin(from, to)));
    }
  }

  private void holding(Span span, Runnable copy) {
    Lease lease = own(span).lease();
    lease.hold();
    try {
      copy.run();
    } finally {
      lease.release();
    }
  }

  private void copyWithin(Span from, Span to) {
    device.synchronize(own(from).stream());
    copyNow(from.segment().address(), to.segment().address(), to.segment().byteSize(), to);
  }

  /** The driver sees only memory of Tutti's, since the caller's can move or be freed. */
  private void copyThroughHost(Span host, Span onDevice, boolean up) {
    MemorySegment memory = host.segment();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(memory.byteSize(), COPY_BYTES));
      for (long at = 0; at < memory.byteSize(); at += COPY_BYTES) {
        long bytes = Math.min(COPY_BYTES, memory.byteSize() - at);
        long address = onDevice.segment().address() + at;
        if (up) {
          MemorySegment.copy(memory, at, buffer, 0, bytes);
          copyNow(buffer.address(), address, bytes, onDevice);
        } else {
          copyNow(address, buffer.address(), bytes, onDevice);
          MemorySegment.copy(buffer, 0, memory, at, bytes);
        }
      }
    }
  }

  private void copyNow(long from, long to, long bytes, Span orderer) {
    long on = own(orderer).stream();
    device.copy(from, to, bytes, on);
    device.synchronize(on);
  }

  @Override
  public String toString() {
    return "GPU " + index() + ", " + device.name();
  }
}
