package dev.tutti.engine;

import dev.tutti.DataType;

/**
 * What a message says about itself, packed in a channel's tag.
 *
 * <pre>
 *   | user's tag 32 | type 4 | from a device 1 | bytes 27, if the data comes with it |
 * </pre>
 */
final class Envelope {
  private static final int TYPE_SHIFT = 28;
  private static final int FROM_DEVICE = 1 << 27;
  private static final DataType[] TYPES = DataType.values();

  private Envelope() {}

  static long of(Transfer send, int bytes) {
    return ((long) send.tag << Integer.SIZE)
        | ((long) send.buffer.type().ordinal() << TYPE_SHIFT)
        | (send.whole == null ? 0 : FROM_DEVICE)
        | bytes;
  }

  static boolean isFromDevice(long envelope) {
    return (envelope & FROM_DEVICE) != 0;
  }

  static int tag(long envelope) {
    return (int) (envelope >> Integer.SIZE);
  }

  static DataType type(long envelope) {
    return TYPES[(int) envelope >>> TYPE_SHIFT];
  }

  static int bytes(long envelope) {
    return (int) envelope & (FROM_DEVICE - 1);
  }
}
