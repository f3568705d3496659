package dev.tutti.transfer;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.transfer.TransferException.Reason;
import java.lang.foreign.MemorySegment;

/** Registered memory, of this agent or a peer, or a registered file. */
public abstract sealed class Region implements AutoCloseable permits LocalRegion, PeerRegion {
  final Node node;
  final Listing listing;

  /** The running transfers, and peers' leases, that may touch it. */
  int users;

  /** Whether it takes no new users. */
  boolean stale;

  Region(Node node, Listing listing) {
    this.node = node;
    this.listing = listing;
  }

  public final String name() {
    return listing.name();
  }

  public final long byteSize() {
    return listing.bytes();
  }

  public final Block block(long offset, long bytes) {
    return new Block(this, offset, bytes);
  }

  /** Divides it into blocks of one size. A shorter rest is left out. */
  public final BlockList blocks(long blockBytes) {
    return BlockList.dividing(this, blockBytes);
  }

  /**
   * Deregisters this agent's region. Transfers under way finish, and later ones fail. Once this
   * returns, no peer touches the memory. For a peer's region it does nothing.
   *
   * @throws TuttiTimeoutException if a peer does not answer. The memory is kept until it does.
   */
  @Override
  public abstract void close();

  final boolean holds(long offset, long bytes) {
    return offset >= 0 && bytes >= 0 && bytes <= byteSize() - offset;
  }

  final void requireUsable() {
    if (stale) {
      throw node.failure(Reason.STALE, this + " has been deregistered");
    }
  }

  final void release() {
    users--;
    letGoIfUnused();
  }

  final void letGoIfUnused() {
    if (stale && users == 0) {
      letGo();
      node.monitor.changed();
    }
  }

  /** Gives up what it holds. This may be called again. */
  abstract void letGo();

  /** Returns the memory as this process sees it, to a user that knows it to be mapped. */
  abstract MemorySegment memory();
}
