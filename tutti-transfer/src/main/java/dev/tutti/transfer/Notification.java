package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Bytes from another agent. If they went with a transfer, all its data arrived before them. */
public final class Notification {
  /** The most bytes that one may carry. */
  public static final int MAX_BYTES = 64 << 10;

  private final String sender;
  private final byte[] bytes;

  Notification(String sender, byte[] bytes) {
    this.sender = sender;
    this.bytes = bytes;
  }

  /** Returns the name of the agent that sent it. */
  public String sender() {
    return sender;
  }

  public byte[] bytes() {
    return bytes.clone();
  }

  /** Returns the bytes, read as UTF-8. */
  public String text() {
    return new String(bytes, UTF_8);
  }

  int byteSize() {
    return bytes.length;
  }
}
