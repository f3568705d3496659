package dev.tutti.engine;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;

/**
 * Copies between a segment or a plain array and native memory, with offsets in bytes. Each type of
 * array has a call of its own, because the copy is only cheap where its layout is a constant.
 */
final class Copies {
  private Copies() {}

  static void copy(Object from, long fromAt, Object to, long toAt, int bytes) {
    if (Native.is(to)) {
      read(from, fromAt, (MemorySegment) to, toAt, bytes);
    } else if (Native.is(from)) {
      write(to, toAt, (MemorySegment) from, fromAt, bytes);
    } else {
      // Plain arrays are always in place, so these are both segments.
      MemorySegment.copy((MemorySegment) from, fromAt, (MemorySegment) to, toAt, bytes);
    }
  }

  static void read(Object memory, long at, MemorySegment to, long toAt, int bytes) {
    if (Native.is(memory)) {
      Native.copy((MemorySegment) memory, at, to, toAt, bytes);
    } else if (memory.getClass().isArray()) {
      readArray(memory, at, to, toAt, bytes);
    } else {
      readHeap((MemorySegment) memory, at, to, toAt, bytes);
    }
  }

  static void write(Object memory, long at, MemorySegment from, long fromAt, int bytes) {
    if (Native.is(memory)) {
      Native.copy(from, fromAt, (MemorySegment) memory, at, bytes);
    } else if (memory.getClass().isArray()) {
      writeArray(memory, at, from, fromAt, bytes);
    } else {
      writeHeap((MemorySegment) memory, at, from, fromAt, bytes);
    }
  }

  private static void readHeap(
      MemorySegment heap, long at, MemorySegment to, long toAt, int bytes) {
    MemorySegment.copy(heap, at, Native.cast(to), toAt, bytes);
  }

  private static void writeHeap(
      MemorySegment heap, long at, MemorySegment from, long fromAt, int bytes) {
    MemorySegment.copy(Native.cast(from), fromAt, heap, at, bytes);
  }

  private static void readArray(Object array, long at, MemorySegment to, long toAt, int bytes) {
    MemorySegment target = Native.cast(to);
    if (array instanceof float[] floats) {
      MemorySegment.copy(floats, (int) (at >> 2), target, JAVA_FLOAT_UNALIGNED, toAt, bytes >> 2);
    } else if (array instanceof double[] doubles) {
      MemorySegment.copy(doubles, (int) (at >> 3), target, JAVA_DOUBLE_UNALIGNED, toAt, bytes >> 3);
    } else if (array instanceof int[] ints) {
      MemorySegment.copy(ints, (int) (at >> 2), target, JAVA_INT_UNALIGNED, toAt, bytes >> 2);
    } else {
      MemorySegment.copy(
          (long[]) array, (int) (at >> 3), target, JAVA_LONG_UNALIGNED, toAt, bytes >> 3);
    }
  }

  private static void writeArray(
      Object array, long at, MemorySegment from, long fromAt, int bytes) {
    MemorySegment source = Native.cast(from);
    if (array instanceof float[] floats) {
      MemorySegment.copy(source, JAVA_FLOAT_UNALIGNED, fromAt, floats, (int) (at >> 2), bytes >> 2);
    } else if (array instanceof double[] doubles) {
      MemorySegment.copy(
          source, JAVA_DOUBLE_UNALIGNED, fromAt, doubles, (int) (at >> 3), bytes >> 3);
    } else if (array instanceof int[] ints) {
      MemorySegment.copy(source, JAVA_INT_UNALIGNED, fromAt, ints, (int) (at >> 2), bytes >> 2);
    } else {
      MemorySegment.copy(
          source, JAVA_LONG_UNALIGNED, fromAt, (long[]) array, (int) (at >> 3), bytes >> 3);
    }
  }
}
