package dev.tutti.simulation;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import dev.tutti.transport.Links;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;

/** A member's channels: the real rings to its neighbours, and packets to the rest. */
final class MemberLinks implements Links {
  /** The fewest messages under way that a channel may allow. */
  private static final int WINDOW = 4;

  private final Member member;
  private final Node node;
  private final int slotBytes;
  private final Channel[][] channels;
  private final Set<Integer> unflushed = new TreeSet<>();

  MemberLinks(Member member) {
    this.member = member;
    node = member.machine.node;
    slotBytes = member.machine.world.scenario.slotBytes;
    channels = new Channel[Lane.values().length][member.size()];
  }

  @Override
  public Channel channel(Lane lane, int peer) {
    Channel[] ofLane = channels[lane.ordinal()];
    if (ofLane[peer] == null) {
      ofLane[peer] =
          member.isNeighbour(peer)
              ? member.venue.ring(lane, member.rank, peer)
              : new PacketChannel(lane, member.venue.inJob(peer));
    }
    return ofLane[peer];
  }

  /** Takes a message or a credit. */
  void deliver(int peer, Packet packet) {
    boolean credit = packet.type() == Packet.Type.CREDIT;
    Lane lane = Lane.values()[credit ? packet.kind() : packet.type().ordinal()];
    PacketChannel channel = (PacketChannel) channel(lane, peer);
    if (credit) {
      channel.credit++;
    } else {
      channel.arrived.add(packet);
    }
    doorbell().ring();
  }

  @Override
  public int slotBytes(Lane lane) {
    return slotBytes;
  }

  @Override
  public Doorbell doorbell() {
    return member.venue.doorbell(member.rank);
  }

  /** The node's own thread does the writing, and rings when it has. */
  @Override
  public boolean flush() {
    return unflushed.removeIf(peer -> node.connection(member.venue.inJob(peer)).isFlushed());
  }

  @Override
  public int unflushedPeer() {
    return unflushed.isEmpty() ? -1 : unflushed.iterator().next();
  }

  @Override
  public void handOver() {}

  @Override
  public void setAsleep(boolean asleep) {}

  private final class PacketChannel extends Channel {
    private final Lane lane;
    private final int jobRank;
    private final Queue<Packet> arrived = new ArrayDeque<>();
    private int credit = WINDOW;
    private int claimedBytes;

    PacketChannel(Lane lane, int jobRank) {
      this.lane = lane;
      this.jobRank = jobRank;
      outbound = member.machine.world.arena.allocate(slotBytes, 64);
      inbound = member.machine.world.arena.allocate(slotBytes, 64);
    }

    private void send(Packet packet) {
      node.send(jobRank, packet);
      if (!node.connection(jobRank).isFlushed()) {
        unflushed.add(member.venue.fromJob(jobRank));
      }
    }

    @Override
    public long claim(int bytes) {
      Hooks.interleave();
      claimedBytes = bytes;
      return credit > 0 ? 0 : NONE;
    }

    @Override
    public void commit(int kind, long tag) {
      Hooks.interleave();
      credit--;
      byte[] payload = outbound.asSlice(0, claimedBytes).toArray(ValueLayout.JAVA_BYTE);
      Packet.Type type = Packet.Type.values()[lane.ordinal()];
      send(new Packet(type, member.venue.id, kind, tag, payload));
    }

    @Override
    public long poll(int patience) {
      Hooks.interleave();
      Packet oldest = arrived.peek();
      if (oldest == null) {
        return NONE;
      }
      inbound.copyFrom(MemorySegment.ofArray(oldest.payload()));
      kind = oldest.kind();
      tag = oldest.tag();
      return 0;
    }

    @Override
    public void release() {
      arrived.remove();
      send(new Packet(Packet.Type.CREDIT, member.venue.id, lane.ordinal(), 0, new byte[0]));
    }
  }
}
