package dev.tutti.transport;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One frame, in memory that is used again.
 *
 * <pre>
 *   | group 8 | tag 8 | payload bytes 4 | sequence 4 | credit 4 | type 1 | kind 1 | 2 | payload |
 * </pre>
 *
 * <p>Numbers are little-endian. The payload starts a cache line, with the header just before it.
 * The rest of the header's line is for a fabric to use.
 */
public final class Frame {
  public enum Type {
    /** A message of a channel, which the lane's two types tell apart. */
    COLLECTIVE,
    MESSAGE,
    /** Only credit, for the channel of the lane in its kind. */
    CREDIT,
    /** Bytes for the group's control. */
    SIGNAL,
    /** The sender has left the group. It comes on every stream, behind that stream's messages. */
    FAREWELL,
    /** The sender is closing the connection on purpose. */
    GOODBYE,
    /** Asks for a receipt, once as many frames as its tag says have come by the {@link Bypass}. */
    QUERY,
    RECEIPT,
    /** Within a fabric: asks for frames to write into. */
    WANT,
    /** Within a fabric: offers such frames. */
    GRANT
  }

  public static final int HEADER_BYTES = 32;
  public static final int PAYLOAD_AT = 64;
  public static final int MAX_PAYLOAD_BYTES = 256 << 10;

  public static final int HEADER_AT = PAYLOAD_AT - HEADER_BYTES;
  private static final int TAG_AT = 8;
  private static final int BYTES_AT = 16;
  private static final int SEQUENCE_AT = 20;
  private static final int CREDIT_AT = 24;
  private static final int TYPE_AT = 28;
  private static final int KIND_AT = 29;
  private static final Type[] TYPES = Type.values();

  /** Its number in its pool. */
  public final int id;

  public final MemorySegment memory;

  /** The same memory, whose remaining bytes are those yet to be read or written. */
  public final ByteBuffer buffer;

  Frame(int id, MemorySegment memory) {
    this.id = id;
    this.memory = memory;
    buffer = memory.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  public int capacity() {
    return buffer.capacity() - PAYLOAD_AT;
  }

  /** Checks the header at a buffer's position, and returns the size of its payload. */
  public static int checkHeader(ByteBuffer input) throws ProtocolException {
    int bytes = input.getInt(input.position() + BYTES_AT);
    int type = input.get(input.position() + TYPE_AT);
    int kind = input.get(input.position() + KIND_AT);
    if (bytes < 0
        || bytes > MAX_PAYLOAD_BYTES
        || type < 0
        || type >= TYPES.length
        || kind < 0
        || kind >= Channel.KINDS) {
      throw new ProtocolException(
          "a frame of type " + type + " and kind " + kind + " claims " + bytes + " bytes");
    }
    return bytes;
  }

  /** Makes the header and a payload of the given size the buffer's remaining bytes. */
  public Frame span(int bytes) {
    buffer.limit(PAYLOAD_AT + bytes).position(HEADER_AT);
    return this;
  }

  /** Writes the header, after which the frame is ready to be sent. */
  public Frame seal(
      Type type, long group, int bytes, int sequence, int credit, int kind, long tag) {
    span(bytes)
        .buffer
        .putLong(HEADER_AT, group)
        .putLong(HEADER_AT + TAG_AT, tag)
        .putInt(HEADER_AT + BYTES_AT, bytes)
        .putInt(HEADER_AT + SEQUENCE_AT, sequence)
        .putInt(HEADER_AT + CREDIT_AT, credit)
        .putInt(HEADER_AT + TYPE_AT, type.ordinal() | (kind << Byte.SIZE));
    return this;
  }

  public Type type() {
    return TYPES[buffer.get(HEADER_AT + TYPE_AT)];
  }

  public long group() {
    return buffer.getLong(HEADER_AT);
  }

  public long tag() {
    return buffer.getLong(HEADER_AT + TAG_AT);
  }

  public int bytes() {
    return buffer.getInt(HEADER_AT + BYTES_AT);
  }

  public int sequence() {
    return buffer.getInt(HEADER_AT + SEQUENCE_AT);
  }

  public int credit() {
    return buffer.getInt(HEADER_AT + CREDIT_AT);
  }

  public int kind() {
    return buffer.get(HEADER_AT + KIND_AT);
  }

  public byte[] copyPayload() {
    byte[] payload = new byte[bytes()];
    buffer.get(PAYLOAD_AT, payload);
    return payload;
  }
}
