package dev.tutti.cli.transfer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.Span;
import dev.tutti.cli.gpu.HostAccess;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The contents of one rank's blocks in one row. They differ by row and place, so a misplaced block
 * shows.
 */
record RowData(
    Flags flags,
    List<Lane> lanes,
    int rank,
    HostAccess access,
    Span buffer,
    int row,
    long blockBytes,
    int batch) {

  /** Fills the sources and wipes the destinations, which also gives both their pages. */
  void prepare(List<Loop> loops) {
    blocks(true).forEach(this::fill);
    if (flags.usesFiles() && flags.writes()) {
      return;
    } else if (flags.usesFiles()) {
      loops.forEach(loop -> loop.moveAll(true));
    }
    wipeDestinations();
  }

  long countWrongBlocks(List<Loop> loops) {
    if (flags.usesFiles() && flags.writes()) {
      wipeDestinations();
      loops.forEach(loop -> loop.moveAll(false));
    }
    return blocks(false).filter(this::isWrong).count();
  }

  private LongStream blocks(boolean sources) {
    return lanes.stream()
        .filter(lane -> rank == (sources == flags.writes() ? lane.initiator() : lane.target()))
        .flatMapToLong(lane -> LongStream.of(lane.offsets(flags, blockBytes, batch)));
  }

  private void wipeDestinations() {
    blocks(false).forEach(offset -> access.fill(buffer.slice(offset, blockBytes), (byte) 0));
  }

  private void fill(long offset) {
    access.write(
        buffer.slice(offset, blockBytes),
        (window, first) -> fill(window.segment(), offset + first));
  }

  private void fill(MemorySegment window, long offset) {
    for (long at = 0; at < window.byteSize(); at++) {
      window.set(JAVA_BYTE, at, expected(offset + at));
    }
  }

  private boolean isWrong(long offset) {
    Span block = buffer.slice(offset, blockBytes);
    return access.count(block, (window, first) -> countWrong(window.segment(), offset + first)) > 0;
  }

  private long countWrong(MemorySegment window, long offset) {
    long wrong = 0;
    for (long at = 0; at < window.byteSize(); at++) {
      wrong += window.get(JAVA_BYTE, at) == expected(offset + at) ? 0 : 1;
    }
    return wrong;
  }

  /** It is never zero. */
  private byte expected(long at) {
    return (byte) ((((at + row) * 0x9E3779B97F4A7C15L) >>> 56) | 1);
  }
}
