package dev.tutti.trace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;

/** Writes a rank's file with the real writer and made-up times. */
public final class MadeUpRank implements AutoCloseable {
  private final TraceFile file;
  private final CallWriter writer;
  private final CallRecord record = new CallRecord();

  public MadeUpRank(Path folder, Origin origin) throws IOException {
    file = new TraceFile(folder, origin, Long.MAX_VALUE);
    file.addGroup(origin.job(), origin.rank(), origin.ranks());
    writer = new CallWriter(file, origin.job(), requireNonNull(file.takeBuffer()));
    record.set(CallName.ALL_REDUCE, Form.BLOCKING);
    record.set(Outcome.OK);
    record.bytes = 8;
    record.peer = CallRecord.NO_PEER;
    record.transports = CallRecord.NETWORK;
    record.algorithm = writer.numberOf("ring");
  }

  /** Adds the next all-reduce. */
  public void call(long startNanos, long endNanos) {
    record.sequence++;
    record.startNanos = startNanos;
    record.endNanos = endNanos;
    long _ = writer.add(record);
  }

  /** Adds a close that another thread made. */
  public void closeAside(long startNanos, long endNanos) {
    CallRecord aside = new CallRecord();
    aside.set(CallName.CLOSE, Form.BLOCKING);
    aside.set(Outcome.OK);
    aside.startNanos = startNanos;
    aside.endNanos = endNanos;
    writer.addAside(aside);
  }

  public void pause(long startNanos, long endNanos) {
    file.addPause(startNanos, endNanos);
  }

  @Override
  public void close() {
    writer.close();
    file.close();
  }
}
