package dev.tutti.transfer;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The head of a message on a {@link Connection}. The target answers requests in their order.
 *
 * <pre>
 * 0: int kind   4: int bytes   8: long region   16: long offset   24: long address   32: payload
 * </pre>
 *
 * @param bytes the size of the payload, or of the block that a read or a pull asks for
 */
record Frame(Kind kind, int bytes, long region, long offset, long address) {
  static final int BYTES = 32;
  private static final Kind[] KINDS = Kind.values();

  /** What a frame says. */
  enum Kind {
    /** Asks for the target's {@link Introduction}, and whether it can pull from the initiator. */
    HELLO,
    /** Asks for a {@link Grant}. The payload names a fabric, or is empty. */
    LEASE,
    WRITE,
    /** A write whose data the target fetches from the initiator's address. */
    PULL,
    READ,
    NOTIFY,
    /** Returns a lease. It has no answer, and nor have the next two. */
    RELEASE,
    /** Asks the target to poll its fabrics for a while. */
    WAKE,
    /** Returns all leases: nothing is in flight. */
    BYE,
    /** The answer that all is well. */
    DONE,
    /** The answer to a read. */
    DATA,
    /** The answer that the region is gone. */
    STALE,
    /** Any other refusal. The payload says why. */
    REFUSED,
    /** The target wants a lease back. */
    REVOKE
  }

  static Frame of(Kind kind) {
    return about(kind, 0);
  }

  static Frame about(Kind kind, long region) {
    return new Frame(kind, 0, region, 0, 0);
  }

  int payloadBytes() {
    return kind == Kind.READ || kind == Kind.PULL ? 0 : bytes;
  }

  ByteBuffer encode(int payloadBytes) {
    ByteBuffer head = ByteBuffer.allocate(BYTES).putInt(kind.ordinal());
    head.putInt(Math.max(bytes, payloadBytes)).putLong(region).putLong(offset).putLong(address);
    return head.flip();
  }

  static Frame read(ByteBuffer input) throws ProtocolException {
    int kind = input.getInt();
    int bytes = input.getInt();
    if (kind < 0 || kind >= KINDS.length || bytes < 0) {
      throw new ProtocolException("it sent a damaged message");
    }
    return new Frame(KINDS[kind], bytes, input.getLong(), input.getLong(), input.getLong());
  }
}
