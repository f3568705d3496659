package dev.tutti.training;

import dev.tutti.DataType;
import dev.tutti.DeviceMemory;
import dev.tutti.Span;
import dev.tutti.device.Allocation;
import dev.tutti.device.Device;
import dev.tutti.device.Lease;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Spans in the host's memory and in a device's, treated alike. */
final class Memory {
  private static final long LINE_BYTES = 64;

  private Memory() {}

  /** Returns zeroed memory on the same device and stream as a span, or in the host's if it is. */
  static Span allocateBeside(Span neighbour, DataType type, long count, Arena arena) {
    if (!(neighbour.device() instanceof Allocation home)) {
      return allocate(type, count, arena);
    }
    Device device = home.device();
    long address = device.allocate(count * type.bytes());
    Lease lease = new Lease(() -> device.free(address));
    var _ = MemorySegment.NULL.reinterpret(arena, _ -> lease.close());
    Span span = Span.of(new Allocation(device, home.stream(), lease), address, type, count);
    zero(span);
    settle(span);
    return span;
  }

  static Span allocate(DataType type, long count, Arena arena) {
    return Span.of(arena.allocate(count * type.bytes(), LINE_BYTES), type);
  }

  /** Returns, for people, the memory that a span is in. */
  static String place(Span span) {
    DeviceMemory device = span.device();
    return device == null ? "in host memory" : "on device " + device.deviceIndex();
  }

  static boolean areTogether(Span first, Span second) {
    return deviceIndex(first) == deviceIndex(second);
  }

  private static int deviceIndex(Span span) {
    DeviceMemory device = span.device();
    return device == null ? -1 : device.deviceIndex();
  }

  /** On a device, this is only queued on the span's stream. */
  static void zero(Span span) {
    MemorySegment memory = span.segment();
    if (!(span.device() instanceof Allocation home)) {
      memory.fill((byte) 0);
    } else if (span.count() > 0) {
      home.device().zero(memory.address(), memory.byteSize(), home.stream());
    }
  }

  /**
   * Copies, after what is queued on the spans' streams. Between spans of one stream the copy is
   * only queued there, and otherwise it is done on return. Host memory that meets a device's is
   * Tutti's.
   */
  static void copy(Span from, Span to) {
    Span onDevice = to.device() == null ? from : to;
    if (!(onDevice.device() instanceof Allocation home)) {
      to.segment().copyFrom(from.segment());
    } else if (to.count() > 0) {
      boolean oneStream = shareStream(from, to);
      if (!oneStream) {
        settle(from);
      }
      MemorySegment target = to.segment();
      home.device()
          .copy(from.segment().address(), target.address(), target.byteSize(), home.stream());
      if (!oneStream) {
        settle(onDevice);
      }
    }
  }

  static boolean shareStream(Span first, Span second) {
    return first.device() instanceof Allocation one
        && second.device() instanceof Allocation other
        && one.deviceIndex() == other.deviceIndex()
        && one.stream() == other.stream();
  }

  /** Waits for what is queued on a span's stream, if it has one. */
  static void settle(Span span) {
    if (span.device() instanceof Allocation home) {
      home.device().synchronize(home.stream());
    }
  }

  /** Lets the CPU read a span, through a copy if it is on a device. */
  static void read(Span span, Consumer<Span> reader) {
    if (span.device() == null) {
      reader.accept(span);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      Span copy = allocate(span.type(), span.count(), arena);
      copy(span, copy);
      reader.accept(copy);
    }
  }

  /** As {@link #read}, but the CPU's changes reach the span. */
  static void update(Span span, Consumer<Span> writer) {
    read(
        span,
        onHost -> {
          writer.accept(onHost);
          if (span.device() != null) {
            copy(onHost, span);
          }
        });
  }
}
