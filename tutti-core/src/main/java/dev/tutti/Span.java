package dev.tutti;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of the caller's memory, never a copy.
 *
 * <p>Arrays and NIO buffers give the signed or floating-point type of their elements; {@link #as}
 * views the same bytes as another, such as {@code UINT8} or {@code BFLOAT16}. A buffer's span
 * covers its remaining elements, and its position does not move.
 */
public final class Span {
  private final MemorySegment segment;
  private final DataType type;
  private final long count;
  private final long address;

  /**
   * The array, or null for native memory, or the segment if it is read-only and hides its array.
   */
  private final @Nullable Object base;

  private final @Nullable DeviceMemory device;

  private Span(MemorySegment segment, DataType type) {
    this(segment, type, null);
  }

  private Span(MemorySegment segment, DataType type, @Nullable DeviceMemory device) {
    this.device = device;
    this.segment = segment;
    this.type = type;
    this.count = segment.byteSize() / type.bytes();
    this.address = segment.address();
    this.base = segment.isNative() ? null : segment.heapBase().orElse(segment);
  }

  /** Views a whole segment, whose size must be a multiple of the element size. */
  public static Span of(MemorySegment segment, DataType type) {
    checkWhole(segment, type);
    return new Span(segment, type);
  }

  /** Views device memory. Programs get such spans from {@code dev.tutti.cuda.Gpu}. */
  public static Span of(DeviceMemory device, long address, DataType type, long count) {
    if (count < 0 || count > Long.MAX_VALUE / type.bytes()) {
      throw new IllegalArgumentException("count is " + count + ", which no span can have");
    }
    // The arena is closed at once, so that the CPU can never follow the address.
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment start = MemorySegment.ofAddress(address);
      return new Span(start.reinterpret(count * type.bytes(), arena, null), DataType.INT8, device)
          .as(type);
    }
  }

  private static void checkWhole(MemorySegment segment, DataType type) {
    if (segment.byteSize() % type.bytes() != 0) {
      throw new IllegalArgumentException(
          "segment has %d bytes, which is not a whole number of %s elements"
              .formatted(segment.byteSize(), type));
    }
  }

  public static Span of(byte[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.INT8);
  }

  public static Span of(short[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.INT16);
  }

  public static Span of(char[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.UINT16);
  }

  public static Span of(int[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.INT32);
  }

  public static Span of(long[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.INT64);
  }

  public static Span of(float[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.FLOAT32);
  }

  public static Span of(double[] array) {
    return new Span(MemorySegment.ofArray(array), DataType.FLOAT64);
  }

  /** Views a buffer as {@code INT8}. */
  public static Span of(ByteBuffer buffer) {
    return of(buffer, DataType.INT8);
  }

  /** Views a buffer as elements of a type. Wider types need a buffer in the native byte order. */
  public static Span of(ByteBuffer buffer, DataType type) {
    return ofBuffer(buffer, buffer.order(), type);
  }

  public static Span of(ShortBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), DataType.INT16);
  }

  public static Span of(IntBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), DataType.INT32);
  }

  public static Span of(LongBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), DataType.INT64);
  }

  public static Span of(FloatBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), DataType.FLOAT32);
  }

  public static Span of(DoubleBuffer buffer) {
    return ofBuffer(buffer, buffer.order(), DataType.FLOAT64);
  }

  private static Span ofBuffer(java.nio.Buffer buffer, ByteOrder order, DataType type) {
    if (type.bytes() > 1 && !order.equals(ByteOrder.nativeOrder())) {
      throw new IllegalArgumentException(
          "buffer is %s, so its %s elements would be misread; set order(ByteOrder.nativeOrder()) on the ByteBuffer before filling it"
              .formatted(order, type));
    }
    return of(MemorySegment.ofBuffer(buffer), type);
  }

  /** Returns the {@code count} elements that start at element {@code offset}. */
  public Span slice(long offset, long count) {
    if (offset < 0 || count < 0 || offset > this.count - count) {
      throw new IllegalArgumentException(
          "offset %d and count %d do not fit a span of %d elements"
              .formatted(offset, count, this.count));
    }
    return new Span(segment.asSlice(offset * type.bytes(), count * type.bytes()), type, device);
  }

  /** Views the same bytes as another type. No value is converted. */
  public Span as(DataType other) {
    checkWhole(segment, other);
    if (device != null && address % other.bytes() != 0) {
      throw new IllegalArgumentException(
          "the address 0x%x is not aligned for %s, as a device needs".formatted(address, other));
    }
    return new Span(segment, other, device);
  }

  /** Returns whether two spans have a byte in common. */
  @SuppressWarnings("ReferenceEquality") // Arrays are the same memory only if identical.
  public boolean overlaps(Span other) {
    if (base == segment || other.base == other.segment) {
      return count > 0 && other.count > 0 && segment.asOverlappingSlice(other.segment).isPresent();
    }
    return base == other.base
        && Math.max(address, other.address)
            < Math.min(address + segment.byteSize(), other.address + other.segment.byteSize());
  }

  /** Returns where this span lies, or null if it is in host memory. */
  public @Nullable DeviceMemory device() {
    return device;
  }

  /**
   * Returns exactly the memory that this span views. Of device memory it gives the address and the
   * size, and any access throws.
   */
  public MemorySegment segment() {
    return segment;
  }

  public DataType type() {
    return type;
  }

  /** Returns the number of elements. */
  public long count() {
    return count;
  }

  @Override
  public String toString() {
    return type + "[" + count + "]" + (device == null ? "" : " on a device");
  }
}
