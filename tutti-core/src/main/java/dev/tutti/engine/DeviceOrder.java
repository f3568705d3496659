package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.device.Order;
import dev.tutti.schedule.Shape;

/** A call's device buffers, as addresses and sizes for each peer. */
final class DeviceOrder implements Order {
  private final Call call;
  private final Shape shape;
  private long in;

  DeviceOrder(Call call) {
    this.call = call;
    shape = Shape.of(call.collective);
    in = call.in.segment().address();
    call.in.cutEvenly(call.blockBytes);
    call.out.cutEvenly(call.blockBytes);
  }

  /** Takes the input from a copy of it. */
  void moveInput(long address) {
    in = address;
  }

  @Override
  public Collective collective() {
    return call.collective;
  }

  @Override
  public DataType type() {
    return call.type;
  }

  @Override
  public ReduceOp op() {
    return call.op;
  }

  @Override
  public int root() {
    return call.root;
  }

  @Override
  public long stream() {
    return call.allocation().stream();
  }

  @Override
  public long in() {
    return in;
  }

  @Override
  public long out() {
    return call.out.segment().address();
  }

  @Override
  public long blockBytes() {
    return call.blockBytes;
  }

  @Override
  public long addressFor(int peer) {
    return in + (shape.inPerRank() ? call.in.blockStart(peer) : 0);
  }

  @Override
  public long bytesFor(int peer) {
    return bytes(call.in, shape.inPerRank(), Shape.Root.RECEIVES, peer);
  }

  @Override
  public long addressFrom(int peer) {
    return out() + (shape.outPerRank() ? call.out.blockStart(peer) : 0);
  }

  @Override
  public long bytesFrom(int peer) {
    return bytes(call.out, shape.outPerRank(), Shape.Root.SENDS, peer);
  }

  private long bytes(Buffer buffer, boolean perRank, Shape.Root rootAlone, int peer) {
    if (shape.root() == rootAlone && peer != call.root) {
      return 0;
    }
    return perRank ? buffer.blockBytes(peer) : buffer.bytes();
  }
}
