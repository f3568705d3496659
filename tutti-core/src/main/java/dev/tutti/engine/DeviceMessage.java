package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.control.Stall;
import dev.tutti.device.Pipeline;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A send or receive of device memory. A header carries the user's tag, so it is matched as any
 * message is. The data follows through pinned memory, in slices with a tag of their own.
 *
 * <p>A back end's sends have no tags, wildcards or open sizes, and two of its unmatched kernels can
 * deadlock a device. So messages never go to it.
 */
final class DeviceMessage implements Pipeline.Stages {
  private static final int BYTES = 0;
  private static final int TYPE = 1;
  private static final int SLICE_TAG = 2;

  private final DeviceCalls calls;
  private final Mailbox mailbox;
  private final Transfer whole;

  /** The header, and then each slice. */
  private final Transfer part;

  private final long[] header = new long[3];
  private int peer;
  private int tag;
  private @Nullable Pipeline pipeline;

  DeviceMessage(DeviceCalls calls, Engine engine, Transfer whole, int sliceTag) {
    this.calls = calls;
    this.whole = whole;
    mailbox = engine.mailbox;
    calls.hold(whole.buffer);
    whole.stage = Transfer.Stage.AWAIT_DATA;
    part = new Transfer(whole.sends, engine.wiring.neighbours());
    part.whole = whole;
    header[BYTES] = whole.buffer.bytes();
    header[TYPE] = whole.buffer.type().ordinal();
    header[SLICE_TAG] = sliceTag;
    post(Span.of(header), whole.peer, whole.tag);
  }

  private void post(Span span, int to, int withTag) {
    part.buffer.set(span);
    part.peer = to;
    part.tag = withTag;
    mailbox.post(part);
  }

  /** Does what can be done without waiting, and returns whether it has ended. */
  boolean advance() {
    boolean cancelled = whole.isDone();
    // Pinning memory can wait for a kernel.
    if (!cancelled && pipeline == null && part.isDone() && !calls.hasLaunched()) {
      pipeline = startData();
    }
    if (!cancelled && (pipeline == null || !pipeline.advance())) {
      return false;
    }
    calls.release(whole.buffer);
    whole.complete();
    return true;
  }

  private Pipeline startData() {
    peer = whole.sends ? whole.peer : part.matchedSource;
    tag = (int) header[SLICE_TAG];
    whole.bytes = header[BYTES];
    if (!whole.sends) {
      mailbox.match(whole, peer, DataType.values()[(int) header[TYPE]], part.matchedTag);
    }
    long sliceBytes = bytesOf(0);
    return new Pipeline(
        calls.workspace,
        requireNonNull(whole.buffer.allocation()).stream(),
        this,
        Math.ceilDiv(whole.bytes, Pipeline.SLICE_BYTES),
        whole.sends ? sliceBytes : 0,
        whole.sends ? 0 : sliceBytes);
  }

  private long bytesOf(long slice) {
    return Math.min(Pipeline.SLICE_BYTES, whole.bytes - slice * Pipeline.SLICE_BYTES);
  }

  private long addressOf(long slice) {
    return whole.buffer.segment().address() + slice * Pipeline.SLICE_BYTES;
  }

  @Override
  public void download(long slice, MemorySegment in) {
    if (whole.sends) {
      calls.workspace.device.copy(
          addressOf(slice), in.address(), bytesOf(slice), calls.workspace.downloads);
    }
  }

  @Override
  public void startExchange(long slice, MemorySegment in, MemorySegment out) {
    post(Span.of((whole.sends ? in : out).asSlice(0, bytesOf(slice)), DataType.INT8), peer, tag);
  }

  @Override
  public boolean advanceExchange() {
    return part.isDone();
  }

  @Override
  public void upload(long slice, MemorySegment out) {
    if (!whole.sends) {
      calls.workspace.device.copy(
          out.address(), addressOf(slice), bytesOf(slice), calls.workspace.uploads);
    }
  }

  boolean awaitsDevice() {
    return pipeline != null && !pipeline.awaitsOnlyPeers();
  }

  long position() {
    return pipeline == null ? 0 : 1 + pipeline.position();
  }

  void describe(Stall stall) {
    if (awaitsDevice()) {
      stall.addOwn(whole);
    }
  }
}
