package dev.tutti.cli.run;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Copies one stream of one rank to a {@link LineSink} in whole lines, on a thread of its own. */
final class LinePump {
  /** Longer lines are passed on in pieces, which bounds the launcher's memory. */
  static final int MAX_LINE_BYTES = 1 << 20;

  private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

  /**
   * How often dead ranks' streams are found silent before we take them for a descendant's. Fewer
   * would take a pump that is waiting for a core for one that has nothing to read.
   */
  private static final int SILENT_LOOKS = 8;

  /** Every rank's JVM prints this because of a flag that the launcher added. */
  private static final byte[] INCUBATOR_WARNING =
      "WARNING: Using incubator modules: jdk.incubator.vector\n".getBytes(US_ASCII);

  private final InputStream source;
  private final LineSink sink;
  private final byte[] tag;
  private final Thread thread = Thread.ofPlatform().daemon().unstarted(this::pump);

  // Guarded by this.
  private byte[] pending = new byte[0];
  private int pendingBytes;
  private long receivedBytes;
  private boolean warningDropped;

  private LinePump(InputStream source, LineSink sink, String tag) {
    this.source = source;
    this.sink = sink;
    this.tag = tag.getBytes(US_ASCII);
  }

  static LinePump start(InputStream source, LineSink sink, String tag) {
    LinePump pump = new LinePump(source, sink, tag);
    pump.thread.start();
    return pump;
  }

  /**
   * Waits until what dead ranks wrote has been passed on, however slowly the sink takes it. A
   * descendant may hold a stream open for ever, so silence counts as its end too.
   */
  static void drain(List<LinePump> pumps) throws InterruptedException {
    long receivedBytes = 0;
    for (int silentLooks = 0; silentLooks < SILENT_LOOKS && !awaitEnds(pumps); ) {
      long before = receivedBytes;
      receivedBytes = pumps.stream().mapToLong(LinePump::receivedBytes).sum();
      silentLooks = receivedBytes == before ? silentLooks + 1 : 0;
    }
    for (LinePump pump : pumps) {
      pump.flush();
    }
  }

  private static boolean awaitEnds(List<LinePump> pumps) throws InterruptedException {
    for (LinePump pump : pumps) {
      if (!pump.thread.join(LOOK_INTERVAL)) {
        return false;
      }
    }
    return true;
  }

  private synchronized long receivedBytes() {
    return receivedBytes;
  }

  private void pump() {
    byte[] chunk = new byte[1 << 16];
    try (source) {
      for (int count; (count = source.read(chunk)) >= 0; ) {
        receive(chunk, count);
      }
    } catch (IOException _) {
      // The stream has ended, if not gracefully.
    }
    flush();
  }

  private synchronized void receive(byte[] chunk, int count) {
    receivedBytes += count;
    if (pendingBytes + count > pending.length) {
      pending = Arrays.copyOf(pending, 2 * (pendingBytes + count));
    }
    System.arraycopy(chunk, 0, pending, pendingBytes, count);
    pendingBytes += count;

    int unfinishedBytes = 0;
    while (unfinishedBytes < count && chunk[count - 1 - unfinishedBytes] != '\n') {
      unfinishedBytes++;
    }
    if (unfinishedBytes < count) {
      dropWarning();
      passOn(pendingBytes - unfinishedBytes);
    } else if (pendingBytes >= MAX_LINE_BYTES) {
      flush();
    }
  }

  /** The warning comes at start-up, but other messages of the JVM may precede it. */
  private void dropWarning() {
    int length = INCUBATOR_WARNING.length;
    for (int at = 0; !warningDropped && at + length <= pendingBytes; at++) {
      if ((at == 0 || pending[at - 1] == '\n')
          && Arrays.equals(pending, at, at + length, INCUBATOR_WARNING, 0, length)) {
        remove(at, length);
        warningDropped = true;
      }
    }
  }

  private synchronized void flush() {
    passOn(pendingBytes);
  }

  private void passOn(int count) {
    sink.write(this, tag, pending, count);
    remove(0, count);
  }

  private void remove(int at, int count) {
    pendingBytes -= count;
    System.arraycopy(pending, at + count, pending, at, pendingBytes - at);
  }
}
