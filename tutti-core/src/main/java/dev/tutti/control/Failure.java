package dev.tutti.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Why a group failed, in the form that every member gets.
 *
 * @param ranks the failed rank, or the absent ones
 */
record Failure(Kind kind, String message, List<Integer> ranks) {
  static final int MAX_BYTES = 16 << 10;

  private static final int MAX_MESSAGE_CHARS = 4000;
  private static final int MAX_RANKS = 1000;

  enum Kind {
    MISMATCH,
    PEER_FAILED,
    TIMEOUT
  }

  Failure {
    message = message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS));
    ranks = List.copyOf(ranks.subList(0, Math.min(ranks.size(), MAX_RANKS)));
  }

  Failure followedBy(String more) {
    return new Failure(kind, message + "\n" + more, ranks);
  }

  static Failure mismatch(String message) {
    return new Failure(Kind.MISMATCH, message, List.of());
  }

  static Failure of(int rank, String message) {
    return new Failure(Kind.PEER_FAILED, message, List.of(rank));
  }

  TuttiException toException() {
    return switch (kind) {
      case MISMATCH -> new MismatchException(message);
      case PEER_FAILED -> new PeerFailedException(message, ranks.getFirst());
      case TIMEOUT ->
          new TuttiTimeoutException(message, ranks.stream().mapToInt(rank -> rank).toArray());
    };
  }

  void write(ByteBuffer to) {
    byte[] text = message.getBytes(UTF_8);
    to.put((byte) kind.ordinal()).putShort((short) text.length).put(text);
    to.putShort((short) ranks.size());
    ranks.forEach(to::putInt);
  }

  static Failure read(ByteBuffer from) {
    Kind kind = Kind.values()[from.get()];
    byte[] text = new byte[from.getShort()];
    from.get(text);
    List<Integer> ranks = Stream.generate(from::getInt).limit(from.getShort()).toList();
    return new Failure(kind, new String(text, UTF_8), ranks);
  }
}
