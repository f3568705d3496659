package dev.tutti.simulation;

import dev.tutti.Span;
import dev.tutti.Work;
import dev.tutti.control.CallLog;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** A line of the program that every rank runs. */
sealed interface Step permits CollectiveCall, Messages {
  /**
   * A step that one rank has started.
   *
   * @param work null if it has finished
   * @param check throws unless the outputs are right
   */
  record Started(Work work, Runnable check) {}

  /** Starts one member's part, and finishes it too if it is blocking. */
  Started start(Member member, boolean blocking);

  /** Returns values that no block with another key has, and which do not overflow when summed. */
  static long[] block(long key, int count) {
    long[] values = new long[count];
    for (int index = 0; index < count; index++) {
      values[index] = CallLog.fold(key, index) >>> 8;
    }
    return values;
  }

  static void expect(Span output, long[] expected, Member member, Step step) {
    long[] actual = output.segment().toArray(ValueLayout.JAVA_LONG);
    int index = Arrays.mismatch(actual, 0, expected.length, expected, 0, expected.length);
    if (index >= 0) {
      throw new AssertionError(
          "a wrong answer: %s got a wrong element %d from %s".formatted(member, index, step));
    }
  }
}
