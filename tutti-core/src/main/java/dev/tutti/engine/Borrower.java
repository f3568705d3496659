package dev.tutti.engine;

import dev.tutti.memory.PeerMemory;
import dev.tutti.transport.Lane;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Reads the blocks that peers lend, by their {@link Loan} handles. */
final class Borrower implements AutoCloseable {
  /**
   * Long enough to make little of a system call, and short enough not to hold up the collector or a
   * timed wait.
   */
  private static final int RUN_BYTES = 8 << 20;

  private final Wiring wiring;
  private final int stagingBytes;
  private final @Nullable PeerMemory[] lenders;
  private MemorySegment staging = MemorySegment.NULL;

  Borrower(Wiring wiring, Lane lane) {
    this.wiring = wiring;
    stagingBytes = wiring.links().slotBytes(lane);
    lenders = new PeerMemory[wiring.ranks()];
  }

  private PeerMemory lender(int peer) {
    PeerMemory lender = lenders[peer];
    if (lender == null) {
      lender = wiring.neighbours().open(peer, wiring.arena());
      lenders[peer] = lender;
    }
    return lender;
  }

  /** Returns a mapping of a block that is not pulled. */
  PeerMemory.Window map(int peer, long handle, long bytes) {
    try {
      return lender(peer).window(handle, bytes);
    } catch (NoSuchFileException e) {
      throw wiring.watchdog().unreachable(peer, "its heap is gone");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Pulls at most a slot's worth, and returns memory that starts with it until the next call. */
  MemorySegment stage(int peer, long handle, int bytes) {
    if (staging.byteSize() == 0) {
      staging = wiring.allocate(stagingBytes);
    }
    pull(peer, handle, staging, 0, bytes);
    return staging;
  }

  /** Copies the next run of a block of which some is done, and returns how much is done then. */
  long copyRun(int peer, long handle, Buffer target, long targetAt, long bytes, long done) {
    int length = (int) Math.min(RUN_BYTES, bytes - done);
    if (!Loan.isPulled(handle)) {
      PeerMemory.Window window = map(peer, handle, bytes);
      target.write(targetAt + done, window.memory(), handle - window.start() + done, length);
    } else if (target.isNative()) {
      pull(peer, handle + done, target.segment(), targetAt + done, length);
    } else {
      for (long at = done; at < done + length; at += stagingBytes) {
        int piece = (int) Math.min(stagingBytes, done + length - at);
        target.write(targetAt + at, stage(peer, handle + at, piece), 0, piece);
      }
    }
    checkLenders();
    return done + length;
  }

  /**
   * Fails if the group has. A lender aborts the group before it throws, so what was read before
   * this check passed was read while the lender's call still held the block.
   */
  void checkLenders() {
    VarHandle.loadLoadFence();
    wiring.watchdog().check();
  }

  private void pull(int peer, long handle, MemorySegment target, long at, int bytes) {
    if (!lender(peer).pull(handle & Long.MAX_VALUE, target, at, bytes)) {
      throw wiring.watchdog().unreachable(peer, "process_vm_readv failed");
    }
  }

  @Override
  public void close() {
    for (PeerMemory lender : lenders) {
      if (lender != null) {
        lender.close();
      }
    }
  }
}
