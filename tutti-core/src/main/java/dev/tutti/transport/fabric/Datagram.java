package dev.tutti.transport.fabric;

import dev.tutti.transport.Frame;
import java.net.ProtocolException;

/**
 * A frame as it crosses a fabric, with a prefix in the room before its header.
 *
 * <pre>
 *   | the job's token 8 | sender's rank 4 | sequence 4 | header | payload |
 * </pre>
 *
 * <p>The token keeps out what another job, or a stranger, sends to an endpoint's address.
 */
final class Datagram {
  /** Where in a frame's memory it starts. */
  static final int START = Frame.HEADER_AT - 16;

  static final int OVERHEAD_BYTES = Frame.PAYLOAD_AT - START;

  private static final int SOURCE_AT = START + 8;
  private static final int SEQUENCE_AT = START + 12;

  private Datagram() {}

  static void label(Frame frame, long token, int source, int sequence) {
    frame.buffer.putLong(START, token).putInt(SOURCE_AT, source).putInt(SEQUENCE_AT, sequence);
  }

  static long address(Frame frame) {
    return frame.memory.address() + START;
  }

  static int bytes(Frame frame) {
    return OVERHEAD_BYTES + frame.bytes();
  }

  /** Returns whether a frame's memory holds a well-formed datagram of the job. */
  static boolean isSound(Frame frame, long token) {
    try {
      return frame.buffer.clear().getLong(START) == token
          && Frame.checkHeader(frame.buffer.position(Frame.HEADER_AT)) <= frame.capacity();
    } catch (ProtocolException junk) {
      return false;
    }
  }

  static int source(Frame frame) {
    return frame.buffer.getInt(SOURCE_AT);
  }

  static int sequence(Frame frame) {
    return frame.buffer.getInt(SEQUENCE_AT);
  }
}
