package dev.tutti.runtime;

import static java.util.Objects.requireNonNull;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import dev.tutti.transport.Links;
import dev.tutti.transport.remote.RemoteGroup;
import dev.tutti.transport.shm.SharedLinks;
import org.jspecify.annotations.Nullable;

/** A group's channels: shared memory to neighbours, and TCP to the rest. */
final class GroupLinks implements Links {
  private final Placement placement;
  private final SharedLinks shared;
  private final @Nullable RemoteGroup network;

  GroupLinks(Placement placement, SharedLinks shared, @Nullable RemoteGroup network) {
    this.placement = placement;
    this.shared = shared;
    this.network = network;
  }

  @Override
  public Channel channel(Lane lane, int peer) {
    return placement.isNeighbour(peer)
        ? shared.channel(lane, placement.seat(peer))
        : requireNonNull(network).channel(lane, placement.inJob(peer));
  }

  @Override
  public int slotBytes(Lane lane) {
    return placement.slotBytes(lane);
  }

  @Override
  public int messageBytes(int peer) {
    return placement.isNeighbour(peer)
        ? slotBytes(Lane.MESSAGES)
        : placement.remoteSlotBytes(Lane.MESSAGES);
  }

  @Override
  public Doorbell doorbell() {
    return shared.doorbell();
  }

  @Override
  public boolean flush() {
    return network != null && network.flush();
  }

  @Override
  public int unflushedPeer() {
    int jobRank = network == null ? -1 : network.unflushedPeer();
    return jobRank < 0 ? -1 : placement.fromJob(jobRank);
  }

  @Override
  public void handOver() {
    if (network != null) {
      network.handOver();
    }
  }

  @Override
  public void setAsleep(boolean asleep) {
    if (network != null) {
      network.setAsleep(asleep);
    }
  }
}
