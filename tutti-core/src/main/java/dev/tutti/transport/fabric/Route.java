package dev.tutti.transport.fabric;

import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.transport.Bypass;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The traffic with one peer, over all rails. It connects on first use. */
final class Route implements Bypass {
  /** Keeps a peer that has stopped from holding all of a rail's tokens. */
  private static final int MAX_PENDING = 16;

  /** Shorter datagrams all take the first rail. */
  private static final int MIN_STRIPED_BYTES = 16 << 10;

  private static final int UNCONNECTED = -1;

  final int peer;

  /** Whether it is on its node's list of that name. */
  boolean isBacklogged;

  boolean hasNews;

  private final FabricNode node;
  private final Card card;
  private final int[] handles;
  private final @Nullable Grants[] grants =
      new Grants[FramePool.sizeClass(Frame.MAX_PAYLOAD_BYTES) + 1];
  private final Queue<Grants> toReplenish = new ArrayDeque<>();
  private final Inbox inbox = new Inbox();
  private final Queue<Frame> backlog = new ArrayDeque<>();

  /** Wants and grants, which must not wait behind a frame that waits for them. */
  private final Queue<Frame> errands = new ArrayDeque<>();

  private long sent;
  private long steps;
  private int pending;
  private int stripe;
  private boolean discarded;
  private @Nullable String failure;

  Route(FabricNode node, int peer, Card card) {
    this.node = node;
    this.peer = peer;
    this.card = card;
    handles = new int[node.rails.length];
    Arrays.fill(handles, UNCONNECTED);
  }

  private Grants grantsFor(int bytes) {
    int index = FramePool.sizeClass(bytes);
    Grants known = grants[index];
    if (known == null) {
      known = new Grants(node, this, FramePool.capacityFor(bytes));
      grants[index] = known;
    }
    return known;
  }

  /** Returns the number by which a rail's endpoint knows the peer. */
  int handleOn(Rail rail) throws IOException {
    if (handles[rail.index] == UNCONNECTED) {
      handles[rail.index] = rail.endpoint.connect(card.addresses().get(rail.index));
    }
    return handles[rail.index];
  }

  @Override
  public boolean send(Frame frame) {
    synchronized (node) {
      Datagram.label(frame, node.token, node.rank, (int) sent++);
      backlog.add(frame);
      pump();
      return backlog.isEmpty() && pending == 0;
    }
  }

  /** Queues a frame that is not in the sequence. */
  void addErrand(Frame frame) {
    Datagram.label(frame, node.token, node.rank, 0);
    errands.add(frame);
  }

  /** Hands the library what it will take. */
  void pump() {
    if (discarded || failure != null) {
      return;
    }
    try {
      while (!toReplenish.isEmpty()) {
        toReplenish.remove().replenish();
      }
      while (!backlog.isEmpty() && pending < MAX_PENDING && count(post(backlog.element()))) {
        backlog.remove();
      }
      Rail first = node.rails[0];
      while (!errands.isEmpty() && count(first.send(this, handleOn(first), errands.element()))) {
        errands.remove();
      }
      if (!backlog.isEmpty() || !errands.isEmpty()) {
        node.pumpLater(this);
      }
    } catch (IOException e) {
      fail(String.valueOf(e.getMessage()));
    }
  }

  private Outcome post(Frame frame) throws IOException {
    if (frame.bytes() > node.datagramPayloadBytes) {
      return grantsFor(frame.bytes()).write(frame);
    }
    Rail rail = frame.bytes() < MIN_STRIPED_BYTES ? node.rails[0] : nextRail();
    return rail.send(this, handleOn(rail), frame);
  }

  Rail nextRail() {
    stripe = stripe + 1 == node.rails.length ? 0 : stripe + 1;
    return node.rails[stripe];
  }

  /** Notes what became of a frame, and returns whether it was taken. */
  private boolean count(Outcome outcome) {
    if (outcome == Outcome.BUSY) {
      return false;
    }
    pending += outcome == Outcome.PENDING ? 1 : 0;
    noteStep();
    return true;
  }

  void onSent() {
    pending--;
    noteStep();
  }

  private void noteStep() {
    steps++;
    node.announce(this);
  }

  void onLanding(Frame frame) {
    Grants used = grantsFor(frame.capacity());
    used.onLanding();
    review(used);
    accept(frame);
  }

  private void review(Grants changed) {
    if (changed.runsLow() && !toReplenish.contains(changed)) {
      toReplenish.add(changed);
    }
    node.pumpLater(this);
  }

  void accept(Frame frame) {
    Frame.Type type = frame.type();
    if (type == Frame.Type.WANT || type == Frame.Type.GRANT) {
      Grants named = grantsFor(Math.clamp(frame.tag(), 0, Frame.MAX_PAYLOAD_BYTES));
      named.accept(frame);
      review(named);
    } else if (!inbox.add(Datagram.sequence(frame), frame)) {
      fail("a frame came out of sequence");
    }
    node.announce(this);
  }

  void fail(String reason) {
    if (failure == null) {
      failure = node.description() + " failed: " + reason;
      node.announce(this);
    }
  }

  boolean isFailing() {
    return failure != null && !discarded;
  }

  @Override
  public boolean flush() {
    synchronized (node) {
      long before = steps;
      if (!isFlushed()) {
        node.drive();
      }
      return steps != before;
    }
  }

  @Override
  public boolean isFlushed() {
    synchronized (node) {
      return discarded || (backlog.isEmpty() && pending == 0);
    }
  }

  /** Frames that the library holds, or that the peer may yet write, stay out of the pool. */
  @Override
  public void discardBacklog() {
    synchronized (node) {
      discarded = true;
      backlog.forEach(node.pool::give);
      backlog.clear();
    }
  }

  @Override
  public @Nullable Frame read(boolean drives) {
    synchronized (node) {
      Frame frame = inbox.poll();
      if (frame == null && drives) {
        node.drive();
        frame = inbox.poll();
      }
      return frame;
    }
  }

  /** Only the link changes the two counts, under its own lock. */
  @Override
  public long sent() {
    return sent;
  }

  @Override
  public long received() {
    return inbox.taken();
  }

  @Override
  public @Nullable String failure() {
    synchronized (node) {
      return failure;
    }
  }
}
