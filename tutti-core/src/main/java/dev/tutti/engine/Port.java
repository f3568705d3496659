package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.schedule.Operand;
import dev.tutti.transport.Channel;
import org.jspecify.annotations.Nullable;

/** An operand bound to its memory, and where in that memory the current slice lies. */
final class Port {
  /** How the slice is found. Channels change route for one call when the peer lends a block. */
  enum Route {
    BLOCK,
    SCRATCH,
    RECEIVE,
    SEND,
    /** In the peer's own block, which is mapped here. */
    MAPPED,
    /** In the peer's own block, from which the kernel copies it. */
    PULLED
  }

  final Buffer buffer;
  final boolean partial;

  /** The number of the block, or the rank of the peer. */
  final int index;

  final int piece;
  final int pieces;
  final boolean reply;
  final @Nullable Channel channel;
  Route route;
  long at;

  /** Where a borrowed block starts: in the mapping, or as the lender's handle. */
  long base;

  Port(Operand.Block block, Buffer buffer) {
    this.buffer = buffer;
    partial = block.partial();
    index = block.index();
    piece = 0;
    pieces = 1;
    reply = false;
    channel = null;
    route = block.area() == Operand.Area.SCRATCH ? Route.SCRATCH : Route.BLOCK;
  }

  Port(Operand.Peer peer, Channel channel, Route route) {
    this.channel = channel;
    this.route = route;
    buffer = new Buffer();
    partial = peer.partial();
    index = peer.rank();
    piece = peer.piece();
    pieces = peer.pieces();
    reply = peer.reply();
  }

  Channel channel() {
    return requireNonNull(channel);
  }

  /** Returns whether this is the last piece of its message. */
  boolean endsMessage() {
    return piece == pieces - 1;
  }
}
