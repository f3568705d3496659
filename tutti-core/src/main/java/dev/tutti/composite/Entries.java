package dev.tutti.composite;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.SparseVector;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/** Pairs of an index and a value, of which the latter has 32 or 64 bits. */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
record Entries(long[] indices, Span values) {
  /** Returns one entry for each index, in ascending order. Values are added in the order given. */
  Entries merged(Arena arena) {
    long[] distinct = indices.clone();
    Arrays.sort(distinct);
    int count = 0;
    for (int i = 0; i < distinct.length; i++) {
      if (count == 0 || distinct[i] != distinct[count - 1]) {
        distinct[count++] = distinct[i];
      }
    }
    long[] sorted = Arrays.copyOf(distinct, count);
    Span sums = zeros(arena, values.type(), count);
    addTo(sums, index -> Arrays.binarySearch(sorted, index));
    return new Entries(sorted, sums);
  }

  /** Adds each value to the element that its index leads to. NaNs come out as a kernel's do. */
  void addTo(Span sums, LongUnaryOperator position) {
    MemorySegment from = values.segment();
    MemorySegment to = sums.segment();
    DataType type = values.type();
    for (int i = 0; i < indices.length; i++) {
      long at = position.applyAsLong(indices[i]);
      if (type == DataType.FLOAT32) {
        float sum =
            to.getAtIndex(JAVA_FLOAT_UNALIGNED, at) + from.getAtIndex(JAVA_FLOAT_UNALIGNED, i);
        to.setAtIndex(JAVA_INT_UNALIGNED, at, Float.floatToIntBits(sum));
      } else if (type == DataType.FLOAT64) {
        double sum =
            to.getAtIndex(JAVA_DOUBLE_UNALIGNED, at) + from.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
        to.setAtIndex(JAVA_LONG_UNALIGNED, at, Double.doubleToLongBits(sum));
      } else if (type.bytes() == Integer.BYTES) {
        int sum = to.getAtIndex(JAVA_INT_UNALIGNED, at) + from.getAtIndex(JAVA_INT_UNALIGNED, i);
        to.setAtIndex(JAVA_INT_UNALIGNED, at, sum);
      } else {
        long sum = to.getAtIndex(JAVA_LONG_UNALIGNED, at) + from.getAtIndex(JAVA_LONG_UNALIGNED, i);
        to.setAtIndex(JAVA_LONG_UNALIGNED, at, sum);
      }
    }
  }

  /** Copies each value to its element of a span that starts at index {@code start}. */
  void copyTo(Span elements, long start) {
    long width = values.type().bytes();
    for (int i = 0; i < indices.length; i++) {
      long at = (indices[i] - start) * width;
      MemorySegment.copy(values.segment(), i * width, elements.segment(), at, width);
    }
  }

  static Span zeros(Arena arena, DataType type, long count) {
    return Span.of(arena.allocate(count * type.bytes(), Long.BYTES), type);
  }

  /** Returns zeros in an array of the type's own kind. */
  static Span zerosOnHeap(DataType type, long count) {
    int length = Math.toIntExact(count);
    return switch (type) {
      case FLOAT32 -> Span.of(new float[length]);
      case FLOAT64 -> Span.of(new double[length]);
      case INT32, UINT32 -> Span.of(new int[length]).as(type);
      default -> Span.of(new long[length]).as(type);
    };
  }

  /** Views merged entries as a vector. One with a value for every element needs no indices. */
  SparseVector asVector(long length) {
    return new Vector(length, this);
  }

  private record Vector(long length, Entries entries) implements SparseVector {
    @Override
    public int count() {
      return (int) values().count();
    }

    @Override
    public long index(int entry) {
      return isDense() ? Objects.checkIndex(entry, count()) : entries.indices[entry];
    }

    @Override
    public Span values() {
      return entries.values;
    }

    @Override
    public void copyTo(Span whole) {
      if (whole.type() != values().type() || whole.count() != length) {
        throw new IllegalArgumentException("whole is " + whole + ", but this is " + this);
      }
      if (isDense()) {
        whole.segment().copyFrom(values().segment());
      } else {
        whole.segment().fill((byte) 0);
        entries.copyTo(whole, 0);
      }
    }

    @Override
    public String toString() {
      return values().type() + "[" + length + "] with " + count() + " entries";
    }
  }
}
