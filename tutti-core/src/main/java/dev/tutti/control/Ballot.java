package dev.tutti.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Where one rank stands in an {@link Election}. Its sets are not changed once it is made.
 *
 * @param excluded the ranks that it would go on without
 * @param gone those of them that it knows to have ended or left
 * @param offer what it contributes to the group of the rest
 */
public record Ballot(Phase phase, BitSet excluded, BitSet gone, String offer) {
  /** Room for the sets of 60,000 ranks. */
  static final int MAX_BYTES = 16 << 10;

  /** How far the rank has got with these exclusions. */
  public enum Phase {
    PROPOSED,
    /** It has built the group. */
    READY,
    DECIDED
  }

  byte[] encode() {
    ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES).put((byte) phase.ordinal());
    for (byte[] part : List.of(excluded.toByteArray(), gone.toByteArray(), offer.getBytes(UTF_8))) {
      bytes.putShort((short) part.length).put(part);
    }
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  static Ballot decode(ByteBuffer bytes) {
    return new Ballot(
        Phase.values()[bytes.get()],
        BitSet.valueOf(part(bytes)),
        BitSet.valueOf(part(bytes)),
        new String(part(bytes), UTF_8));
  }

  private static byte[] part(ByteBuffer bytes) {
    byte[] part = new byte[bytes.getShort()];
    bytes.get(part);
    return part;
  }
}
