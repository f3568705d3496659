package dev.tutti.transport.remote;

import static java.util.Objects.requireNonNull;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import dev.tutti.transport.Lane;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One lane of one group on a {@link Link}. A sender spends credit for the memory that each message
 * will take at the receiver, which returns it with its own messages, or by itself when half is
 * owed.
 */
final class RemoteChannel extends Channel {
  /** The most messages under way, and so the room for sorting those of several streams. */
  private static final int MAX_MESSAGES = 128;

  /** Half of it may be owed, and the other half must hold four messages. */
  private static final int WINDOW_SLOTS = 8;

  /** About how long one look at the socket takes. */
  private static final int LOOK_NANOS = 250;

  final RemoteGroup group;
  final Lane lane;
  final Link link;

  /** Whether its group has it on the list of those with bytes to flush. */
  boolean listed;

  private final FramePool pool;
  private final int slotBytes;
  private final int windowBytes;

  // Guarded by the link.
  private final @Nullable Frame[] arrived = new Frame[MAX_MESSAGES];
  private int receiveSequence;
  private int credit;

  // The driver's own.
  private @Nullable Frame claimed;
  private int claimedBytes;
  private @Nullable Frame polled;
  private int sendSequence;
  private int owed;

  RemoteChannel(RemoteGroup group, Link link, Lane lane, FramePool pool) {
    this.group = group;
    this.link = link;
    this.lane = lane;
    this.pool = pool;
    slotBytes = group.slotBytes(lane);
    windowBytes = WINDOW_SLOTS * FramePool.capacityFor(slotBytes);
    credit = windowBytes;
  }

  private int cost(int bytes) {
    return Math.max(FramePool.capacityFor(bytes), windowBytes / MAX_MESSAGES);
  }

  @Override
  public long claim(int bytes) {
    synchronized (link) {
      if (!link.takesFrames()) {
        return NONE;
      }
      if (credit < cost(bytes)) {
        link.drive();
        if (credit < cost(bytes)) {
          return NONE;
        }
      }
    }
    if (claimed != null && claimed.capacity() < bytes) {
      pool.give(claimed);
      claimed = null;
    }
    if (claimed == null) {
      claimed = pool.take(bytes);
      outbound = claimed.memory;
    }
    claimedBytes = bytes;
    return Frame.PAYLOAD_AT;
  }

  @Override
  public void commit(int kind, long tag) {
    Frame.Type type = lane == Lane.COLLECTIVES ? Frame.Type.COLLECTIVE : Frame.Type.MESSAGE;
    Frame frame =
        requireNonNull(claimed).seal(type, group.id, claimedBytes, sendSequence++, owed, kind, tag);
    claimed = null;
    synchronized (link) {
      credit -= cost(claimedBytes);
      send(frame);
    }
  }

  private void send(Frame frame) {
    owed = 0;
    if (!link.send(frame)) {
      group.flushLater(this);
    }
  }

  @Override
  public long poll(int patience) {
    Frame frame = polled;
    for (int left = patience; frame == null; left -= LOOK_NANOS) {
      frame = look();
      if (frame == null && left <= 0) {
        return NONE;
      }
    }
    polled = frame;
    inbound = frame.memory;
    kind = frame.kind();
    tag = frame.tag();
    return Frame.PAYLOAD_AT;
  }

  private @Nullable Frame look() {
    group.flush();
    synchronized (link) {
      if (arrived[receiveSequence & (MAX_MESSAGES - 1)] == null) {
        link.drive();
      }
      return arrived[receiveSequence & (MAX_MESSAGES - 1)];
    }
  }

  @Override
  public void release() {
    Frame frame = requireNonNull(polled);
    polled = null;
    owed += cost(frame.bytes());
    synchronized (link) {
      arrived[receiveSequence++ & (MAX_MESSAGES - 1)] = null;
      pool.give(frame);
      if (owed >= windowBytes / 2) {
        send(pool.take(0).seal(Frame.Type.CREDIT, group.id, 0, 0, owed, lane.ordinal(), 0));
      }
    }
  }

  /** Takes a frame's credit, and returns whether it keeps the frame too. The link is locked. */
  boolean accept(Frame frame) throws ProtocolException {
    boolean isMessage = frame.type() != Frame.Type.CREDIT;
    int index = frame.sequence() & (MAX_MESSAGES - 1);
    int ahead = frame.sequence() - receiveSequence;
    if (frame.credit() < 0
        || frame.credit() > windowBytes - credit
        || (isMessage
            && (ahead < 0
                || ahead >= MAX_MESSAGES
                || arrived[index] != null
                || frame.bytes() > slotBytes))) {
      throw new ProtocolException("a frame does not fit its channel's window");
    }
    credit += frame.credit();
    if (isMessage) {
      arrived[index] = frame;
    }
    wake();
    return isMessage;
  }

  void wake() {
    group.doorbell.ring();
  }

  /** Returns its frames to the pool, once its group is closed. The link is locked. */
  void discard() {
    Stream.concat(Arrays.stream(arrived), Stream.ofNullable(claimed))
        .filter(Objects::nonNull)
        .forEach(pool::give);
  }
}
