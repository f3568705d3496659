package dev.tutti.fabric;

import java.io.IOException;

/**
 * One port of a fabric: reliable datagrams in no order, and one-sided reads and writes. No method
 * waits, and one thread at a time calls them.
 *
 * <p>Nothing need move, at either end, unless {@link #progress} is called. Memory is named by
 * address, so the caller keeps it alive until its operation has ended or the endpoint is closed.
 */
public interface FabricEndpoint extends AutoCloseable {
  /** Operations that are pending at once have different tokens, from 0 to below this. */
  int TOKENS = 1 << 10;

  /** What became of an operation that was asked for. */
  enum Outcome {
    /** It needs its memory no longer, and the listener will hear nothing of it. */
    DONE,
    /** The listener will hear how it ends. */
    PENDING,
    /** It was not taken. Ask again after {@link #progress}. */
    BUSY
  }

  /** What {@link #progress} reports. It must not call the endpoint. */
  interface Listener {
    /**
     * An operation has ended well.
     *
     * @param bytes the datagram's size, if it was a receive
     */
    void onDone(int token, int bytes);

    void onFailure(int token, String reason);

    /** A peer's {@link #writeWithNotice} has landed. */
    void onNotice(int notice);
  }

  /** Memory that the fabric may touch, until this is closed. */
  interface Registration extends AutoCloseable {
    /** Returns what a peer needs for {@link #reach}. */
    byte[] key();

    @Override
    void close();
  }

  /** A peer's {@link Registration}. */
  interface RemoteRegion extends AutoCloseable {
    @Override
    void close();
  }

  /** Names the library and the hardware in use, for people. */
  String description();

  /** Returns what peers need for {@link #connect}. */
  byte[] address();

  /** Returns the number by which the other methods know a peer. */
  int connect(byte[] address) throws IOException;

  /** Forgets a peer. Its pending operations end in failure, or when the endpoint is closed. */
  void disconnect(int peer);

  /**
   * Registers memory.
   *
   * @param exposed whether peers that hold its key may read and write it
   */
  Registration register(long address, long bytes, Residence residence, boolean exposed)
      throws IOException;

  RemoteRegion reach(int peer, byte[] key) throws IOException;

  /** Returns the longest datagram, read or write. */
  long maxBytes();

  /** Returns whether {@link #writeWithNotice} is there, and better than a long datagram. */
  boolean prefersWrites();

  /** Sends a datagram, which takes one of the peer's receives. */
  Outcome send(int peer, Registration memory, long address, int bytes, int token)
      throws IOException;

  /** Offers memory for one datagram from any peer. It is never {@link Outcome#DONE}. */
  Outcome receive(Registration memory, long address, int bytes, int token) throws IOException;

  /** Reads from an offset in a peer's region. */
  Outcome read(
      RemoteRegion from, long offset, Registration memory, long address, long bytes, int token)
      throws IOException;

  /** Writes at an offset in a peer's region. The peer may not see it before a {@link #flush}. */
  Outcome write(
      RemoteRegion to, long offset, Registration memory, long address, long bytes, int token)
      throws IOException;

  /** Ends once the peer can see every write to it that had ended before this call. */
  Outcome flush(int peer, int token) throws IOException;

  /** Writes, and then has the peer's listener hear a number. */
  Outcome writeWithNotice(
      RemoteRegion to,
      long offset,
      Registration memory,
      long address,
      int bytes,
      int notice,
      int token)
      throws IOException;

  /** Does what can be done now, and reports the operations that have ended. */
  void progress(Listener listener) throws IOException;

  /**
   * Drops what is pending, and every registration, unless it is closed. No memory is touched after.
   */
  @Override
  void close();
}
