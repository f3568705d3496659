package dev.tutti.simulation;

/** What a frame carries. */
@SuppressWarnings("ArrayRecordComponent") // Packets are never compared.
public record Packet(Type type, long group, int kind, long tag, byte[] payload) {
  /** Named as the frames' types are. */
  public enum Type {
    COLLECTIVE,
    MESSAGE,
    CREDIT,
    SIGNAL,
    FAREWELL,
    GOODBYE
  }

  static Packet control(Type type, long group, byte[] payload) {
    return new Packet(type, group, 0, 0, payload);
  }
}
