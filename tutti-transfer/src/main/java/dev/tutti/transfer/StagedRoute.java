package dev.tutti.transfer;

import dev.tutti.device.Device;
import dev.tutti.transfer.TransferException.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Takes this agent's device memory through pinned host memory, for a route that knows only the
 * host's. Pieces are packed into slices, and while one slice travels the device copies the other.
 */
final class StagedRoute extends DirectRoute {
  /** Some pieces, their places in a slot, and the transfer between that and the far side. */
  private record Slice(BlockList near, BlockList staged, Transfer transfer) {}

  private final Node node;
  private final Route carrier;
  private final Device device;

  StagedRoute(Node node, Route carrier, Device device) {
    super(node);
    this.node = node;
    this.carrier = carrier;
    this.device = device;
  }

  @Override
  public String name() {
    return carrier.name();
  }

  @Override
  public long maxPieceBytes() {
    return Math.min(Devices.SLICE_BYTES, carrier.maxPieceBytes());
  }

  @Override
  void move(Run run) {
    Deque<LocalRegion> slots = new ArrayDeque<>();
    Deque<Slice> underWay = new ArrayDeque<>();
    try {
      for (int first = 0; first < run.pieces.count() && !run.isStopped(); ) {
        Pieces pieces = run.pieces.slice(first, Devices.SLICE_BYTES);
        first += pieces.count();
        slots.add(slots.size() < 2 ? node.devices.takeSlot(device) : slots.remove());
        underWay.add(start(run, pieces, slots.getLast()));
        if (underWay.size() == 2) {
          finish(run, underWay.remove());
        }
      }
    } catch (OutOfMemoryError e) {
      run.lockAndStop(
          node.failure(Reason.FAILED, "there is no memory to stage a transfer in: " + e));
    } finally {
      underWay.forEach(slice -> finish(run, slice));
      slots.forEach(node.devices::giveSlot);
    }
  }

  private Slice start(Run run, Pieces pieces, LocalRegion slot) {
    BlockList.Builder places = new BlockList.Builder(pieces.count());
    long offset = 0;
    for (int index = 0; index < pieces.count(); index++) {
      places.add(slot, offset, pieces.bytes(index));
      offset += pieces.bytes(index);
    }
    BlockList staged = places.build();
    if (run.writes) {
      node.devices.copy(pieces.near(), staged);
    }
    // The whole run has the shares in the regions.
    Pieces carried = Pieces.of(staged, pieces.far(), carrier.maxPieceBytes());
    Run.Plan plan = new Run.Plan(run.writes, carried, List.of(), run.link, carrier);
    return new Slice(pieces.near(), staged, Transfer.of(node, plan).post());
  }

  private void finish(Run run, Slice slice) {
    try {
      slice.transfer.await();
      if (!run.writes && !run.isStopped()) {
        node.devices.copy(slice.staged, slice.near);
      }
    } catch (IllegalStateException e) {
      run.lockAndStop(node.devices.failure(e));
    } catch (RuntimeException failure) {
      run.lockAndStop(failure);
    }
  }
}
