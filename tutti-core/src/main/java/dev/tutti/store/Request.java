package dev.tutti.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/**
 * One operation on one key. It keeps the arrays that it is given. On a wire or in a file it is a
 * byte for the verb, then the key, the value and the expected value, each after its length.
 */
public final class Request {
  private static final int MAX_KEY_BYTES = 8 << 10;
  public static final int MAX_VALUE_BYTES = 64 << 20;
  private static final int HEADER_BYTES = 1 + 3 * Integer.BYTES;
  static final int MAX_ENCODED_BYTES = HEADER_BYTES + MAX_KEY_BYTES + 2 * MAX_VALUE_BYTES;

  /** What to do. The answer is null if it could not be done, and empty unless stated here. */
  public enum Verb {
    /** Answers with the value. */
    PEEK,
    /** Waits for the key, and answers with the value. */
    GET,
    /** Waits for the key. */
    AWAIT,
    SET,
    /** Sets a key that is absent. */
    CREATE,
    /** Sets a key that has the expected value. */
    REPLACE,
    /** Adds a number to the value, and answers with the sum. All are decimal text. */
    ADD,
    DELETE,
    /** Has a server set the key once this connection ends, in place of any earlier such key. */
    BEQUEATH;

    boolean waits() {
      return this == GET || this == AWAIT;
    }

    boolean writes() {
      return this != PEEK && !waits();
    }
  }

  final Verb verb;
  final String key;
  final byte[] value;
  final byte[] expected;

  public Request(Verb verb, String key) {
    this(verb, key, new byte[0]);
  }

  public Request(Verb verb, String key, byte[] value) {
    this(verb, key, value, new byte[0]);
  }

  public Request(Verb verb, String key, byte[] value, byte[] expected) {
    if (key.length() > MAX_KEY_BYTES || key.getBytes(UTF_8).length > MAX_KEY_BYTES) {
      throw new IllegalArgumentException(
          "a key, with its prefixes, may have at most " + MAX_KEY_BYTES + " bytes of UTF-8");
    }
    if (!UTF_8.newEncoder().canEncode(key)) {
      throw new IllegalArgumentException("a key must not hold half of a surrogate pair");
    }
    if (Math.max(value.length, expected.length) > MAX_VALUE_BYTES) {
      throw new IllegalArgumentException(
          "a value may have at most %d bytes, but this has %d"
              .formatted(MAX_VALUE_BYTES, Math.max(value.length, expected.length)));
    }
    this.verb = verb;
    this.key = key;
    this.value = value;
    this.expected = expected;
  }

  byte[] encode() {
    byte[] name = key.getBytes(UTF_8);
    var out = ByteBuffer.allocate(HEADER_BYTES + name.length + value.length + expected.length);
    out.put((byte) verb.ordinal());
    for (byte[] field : new byte[][] {name, value, expected}) {
      out.putInt(field.length).put(field);
    }
    return out.array();
  }

  static Request decode(byte[] bytes) throws ProtocolException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int verb = in.hasRemaining() ? in.get() : -1;
    byte[] name = field(in, MAX_KEY_BYTES);
    byte[] value = field(in, MAX_VALUE_BYTES);
    byte[] expected = field(in, MAX_VALUE_BYTES);
    if (verb < 0 || verb >= Verb.values().length || in.hasRemaining()) {
      throw malformed();
    }
    try {
      String key = UTF_8.newDecoder().decode(ByteBuffer.wrap(name)).toString();
      return new Request(Verb.values()[verb], key, value, expected);
    } catch (CharacterCodingException _) {
      throw malformed();
    }
  }

  private static byte[] field(ByteBuffer in, int limit) throws ProtocolException {
    int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
    if (length < 0 || length > Math.min(limit, in.remaining())) {
      throw malformed();
    }
    byte[] field = new byte[length];
    in.get(field);
    return field;
  }

  private static ProtocolException malformed() {
    return new ProtocolException("a request to the store is malformed");
  }
}
