package dev.tutti.os;

import java.util.BitSet;
import java.util.StringJoiner;

/** The kernel's notation for sets of small numbers, such as {@code 0-3,8}. */
public final class Ranges {
  private Ranges() {}

  public static BitSet parse(String list) {
    BitSet numbers = new BitSet();
    for (String range : list.strip().split(",", -1)) {
      String[] ends = range.split("-", -1);
      numbers.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
    }
    return numbers;
  }

  public static String format(BitSet numbers, String separator) {
    StringJoiner text = new StringJoiner(separator);
    for (int from = numbers.nextSetBit(0), to; from >= 0; from = numbers.nextSetBit(to + 1)) {
      to = numbers.nextClearBit(from) - 1;
      text.add(from == to ? Integer.toString(from) : from + "-" + to);
    }
    return text.toString();
  }
}
