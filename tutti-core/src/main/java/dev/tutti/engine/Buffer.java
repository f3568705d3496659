package dev.tutti.engine;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.device.Allocation;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Memory that a call reads or writes, cut into blocks. It is filled in again for each call, so that
 * a call allocates nothing.
 */
final class Buffer {
  private static final Span ABSENT = Span.of(MemorySegment.NULL, DataType.INT8);

  private Span span = ABSENT;
  private MemorySegment segment = MemorySegment.NULL;
  private @Nullable Object array;
  private boolean isNative = true;
  private long bytes;

  private long blockBytes;
  private boolean uneven;
  private long[] blockStarts = {};

  /** Views a span, or nothing. */
  void set(@Nullable Span viewed) {
    if (viewed != null) {
      span = viewed;
      segment = viewed.segment();
      isNative = Native.is(segment);
      bytes = viewed.count() * viewed.type().bytes();
    }
  }

  /** Views a float, double, int or long array, of which making a span would allocate. */
  void setArray(@Nullable Object elements) {
    if (elements != null) {
      array = elements;
      isNative = false;
      bytes = (long) Array.getLength(elements) * type().bytes();
    }
  }

  /** Views Tutti's own native memory. */
  @SuppressWarnings({
    "ReferenceEquality",
    "MemorySegmentReferenceEquality"
  }) // It only saves the collector's write barrier.
  void wrap(MemorySegment memory) {
    if (segment != memory) {
      segment = memory;
    }
  }

  void assign(Buffer other) {
    span = other.span;
    segment = other.segment;
    array = other.array;
    isNative = other.isNative;
    bytes = other.bytes;
    uneven = other.uneven;
    if (uneven) {
      blockStarts = other.blockStarts.clone();
    }
  }

  /** Lets go of the caller's memory. */
  void clear() {
    span = ABSENT;
    segment = MemorySegment.NULL;
    array = null;
    bytes = 0;
    uneven = false;
  }

  @SuppressWarnings("ReferenceEquality") // ABSENT is a marker.
  boolean isPresent() {
    return span != ABSENT || array != null;
  }

  DataType type() {
    return array == null ? span.type() : arrayType(array);
  }

  static DataType arrayType(Object array) {
    if (array instanceof float[]) {
      return DataType.FLOAT32;
    }
    if (array instanceof double[]) {
      return DataType.FLOAT64;
    }
    return array instanceof int[] ? DataType.INT32 : DataType.INT64;
  }

  long count() {
    return array == null ? span.count() : Array.getLength(array);
  }

  long bytes() {
    return bytes;
  }

  boolean isNative() {
    return isNative;
  }

  /** Returns where it lies, or null if that is host memory. */
  @Nullable Allocation allocation() {
    return (Allocation) span.device();
  }

  /** Returns the plain array, or else the segment. */
  Object memory() {
    return array == null ? segment : array;
  }

  /** Returns the memory, unless this views a plain array. */
  MemorySegment segment() {
    return segment;
  }

  @SuppressWarnings("ReferenceEquality") // Identity is the cheap and common case.
  boolean isSameAs(Buffer other) {
    return span == other.span && array == other.array;
  }

  boolean overlaps(Buffer other) {
    return span.overlaps(other.span);
  }

  /** Cuts it into blocks of one size, the last of which may be short or empty. */
  void cutEvenly(long eachBytes) {
    blockBytes = eachBytes;
  }

  /** Cuts it into blocks of the given counts, whatever {@link #cutEvenly} says. */
  void cutUnevenly(long[] counts) {
    if (blockStarts.length != counts.length + 1) {
      blockStarts = new long[counts.length + 1];
    }
    int width = type().bytes();
    for (int block = 0; block < counts.length; block++) {
      blockStarts[block + 1] = blockStarts[block] + counts[block] * width;
    }
    uneven = true;
  }

  long blockStart(int block) {
    return uneven ? blockStarts[block] : Math.min(block * blockBytes, bytes);
  }

  long blockBytes(int block) {
    return blockStart(block + 1) - blockStart(block);
  }

  void copyTo(long at, Buffer target, long targetAt, int length) {
    Copies.copy(memory(), at, target.memory(), targetAt, length);
  }

  /** Copies out to native memory. */
  void read(long at, MemorySegment to, long toAt, int length) {
    Copies.read(memory(), at, to, toAt, length);
  }

  /** Copies in from native memory. */
  void write(long at, MemorySegment from, long fromAt, int length) {
    Copies.write(memory(), at, from, fromAt, length);
  }
}
