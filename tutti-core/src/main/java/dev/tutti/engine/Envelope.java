package dev.tutti.engine;

import dev.tutti.DataType;

/**
 * What a message says about itself, packed in a channel's tag.
 *
 * <pre>
 *   | user's tag 32 | type 4 | bytes 28, if the data comes with it |
 * </pre>
 */
final class Envelope {
  private static final int TYPE_SHIFT = 28;
  private static final DataType[] TYPES = DataType.values();

  private Envelope() {}

  static long of(int tag, DataType type, int bytes) {
    return ((long) tag << Integer.SIZE) | ((long) type.ordinal() << TYPE_SHIFT) | bytes;
  }

  static int tag(long envelope) {
    return (int) (envelope >> Integer.SIZE);
  }

  static DataType type(long envelope) {
    return TYPES[(int) envelope >>> TYPE_SHIFT];
  }

  static int bytes(long envelope) {
    return (int) envelope & ((1 << TYPE_SHIFT) - 1);
  }
}
