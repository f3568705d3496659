package dev.tutti.transfer;

import dev.tutti.net.Transport;
import dev.tutti.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Has the kernel copy from a neighbour's private memory. */
final class PullRoute extends DirectRoute {
  private final long pid;

  PullRoute(Node node, long pid) {
    super(node);
    this.pid = pid;
  }

  @Override
  public String name() {
    return Transport.SHM.toString();
  }

  @Override
  void move(Run run) throws IOException {
    Pieces pieces = run.pieces;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment scratch = arena.allocate(Linux.SCRATCH_BYTES, Long.BYTES);
      for (int index = 0; index < pieces.count() && !run.isStopped(); index++) {
        long address =
            ((PeerRegion) pieces.far().region(index)).grant().address()
                + pieces.far().offset(index);
        if (!Linux.readProcess(
            pid,
            address,
            pieces.near().region(index).memory(),
            pieces.near().offset(index),
            (int) pieces.bytes(index),
            scratch)) {
          throw new IOException("process_vm_readv failed");
        }
      }
    }
  }
}
