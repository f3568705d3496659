package dev.tutti.cuda;

import static dev.tutti.DataType.INT32;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.conformance.Placement;
import dev.tutti.device.Allocation;
import java.lang.foreign.Arena;

/** One rank's memory on a GPU. */
public class Site implements Placement, AutoCloseable {
  final Gpu gpu;
  private final Arena arena = Arena.ofShared();

  Site(Gpu gpu) {
    this.gpu = gpu;
  }

  /** For a rank that is a process. */
  public Site(Communicator comm) {
    this(Gpu.of(comm));
  }

  @Override
  public Span allocate(int bytes) {
    return gpu.allocate(DataType.INT8, bytes, arena);
  }

  @Override
  public void copy(Span from, Span to) {
    gpu.copy(from, to);
  }

  Span zeros(int count) {
    return gpu.allocate(INT32, count, arena);
  }

  Span ints(int... values) {
    Span span = zeros(values.length);
    copy(Span.of(values), span);
    return span;
  }

  int[] read(Span span) {
    int[] values = new int[(int) span.count()];
    copy(span, Span.of(values));
    return values;
  }

  /** Queues work as a caller's kernel would, and does not wait for it. */
  void queueCopy(Span from, Span to) {
    Allocation where = (Allocation) to.device();
    where
        .device()
        .copy(
            from.segment().address(),
            to.segment().address(),
            to.segment().byteSize(),
            where.stream());
  }

  @Override
  public void close() {
    arena.close();
  }
}
