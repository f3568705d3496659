package dev.tutti.cli.transfer;

import dev.tutti.Span;
import dev.tutti.transfer.Agent;
import dev.tutti.transfer.BlockList;
import dev.tutti.transfer.Region;
import dev.tutti.transfer.Transfer;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The timed loop of one lane, for one row of the table. */
final class Loop implements AutoCloseable {
  private final Flags flags;
  private final Agent agent;
  private final Lane lane;
  private final Span buffer;
  private final Region remote;
  private final long blockBytes;
  private final int batch;
  private final long[] offsets;
  private final BlockList remoteBlocks;
  private final Transfer[] transfers;
  private final Region[] regions;
  private final BlockList[] localBlocks;

  /** The times of each phase, in nanoseconds. */
  final LongStream.Builder preparing = LongStream.builder();

  final LongStream.Builder posting = LongStream.builder();
  final LongStream.Builder moving = LongStream.builder();

  Loop(
      Flags flags, Agent agent, Lane lane, Span buffer, Region remote, long blockBytes, int batch) {
    this.flags = flags;
    this.agent = agent;
    this.lane = lane;
    this.buffer = buffer;
    this.remote = remote;
    this.blockBytes = blockBytes;
    this.batch = batch;
    offsets = lane.offsets(flags, blockBytes, batch);
    remoteBlocks = blocks(remote, 0, offsets.length);
    transfers = new Transfer[flags.depth];
    regions = new Region[flags.depth];
    localBlocks = new BlockList[flags.depth];
    for (int slot = 0; slot < flags.depth; slot++) {
      register(slot);
      prepare(slot, !flags.recreate && !flags.reregister);
    }
  }

  private BlockList blocks(Region region, int first, int count) {
    return BlockList.of(
        Arrays.stream(offsets, first, first + count)
            .mapToObj(offset -> region.block(offset, blockBytes))
            .toList());
  }

  private void register(int slot) {
    regions[slot] = agent.register(lane + "/" + slot, buffer);
    localBlocks[slot] = blocks(regions[slot], slot * batch, batch);
  }

  private void prepare(int slot, boolean timed) {
    long start = System.nanoTime();
    int first = slot * batch;
    BlockList here = flags.prepared ? localBlocks[slot] : blocks(regions[slot], first, batch);
    BlockList there =
        flags.prepared
            ? remoteBlocks.select(IntStream.range(first, first + batch).toArray())
            : blocks(remote, first, batch);
    transfers[slot] = flags.writes() ? agent.write(here, there) : agent.read(here, there);
    if (timed) {
      preparing.add(System.nanoTime() - start);
    }
  }

  String backend() {
    return transfers[0].backend();
  }

  /** Makes a number of transfers, with up to the pipeline's depth under way. */
  void run(int count, boolean timed) {
    for (int step = 0; step < count + flags.depth; step++) {
      int slot = step % flags.depth;
      if (step >= flags.depth) {
        finish(transfers[slot], timed);
      }
      if (step < count) {
        if (flags.reregister) {
          regions[slot].close();
          register(slot);
        }
        if (flags.reregister || flags.recreate) {
          prepare(slot, timed);
        }
        transfers[slot].post();
      }
    }
  }

  private void finish(Transfer transfer, boolean timed) {
    transfer.await();
    if (timed) {
      Transfer.Timing timing = transfer.timing();
      posting.add(timing.post().toNanos());
      moving.add(timing.transfer().toNanos());
    }
  }

  /** Moves all the lane's blocks once, in either direction. */
  void moveAll(boolean writes) {
    BlockList here = blocks(regions[0], 0, offsets.length);
    (writes ? agent.write(here, remoteBlocks) : agent.read(here, remoteBlocks)).post().await();
  }

  @Override
  public void close() {
    Arrays.stream(regions).forEach(Region::close);
  }
}
