package dev.tutti.transport.remote;

import dev.tutti.transport.Frame;

/**
 * Carries channels' frames on their link's streams. Control frames queue behind them there, so
 * nothing needs holding back or confirming.
 */
final class StreamCarrier implements Carrier {
  /** Shorter frames all take the first stream, where they need no sorting. */
  private static final int MIN_STRIPED_BYTES = 16 << 10;

  private final Link link;
  private final int streams;
  private int nextStripe;

  StreamCarrier(Link link, int streams) {
    this.link = link;
    this.streams = streams;
  }

  @Override
  public boolean takesFrames() {
    return true;
  }

  @Override
  public boolean send(Frame frame) {
    boolean striped = streams > 1 && frame.bytes() >= MIN_STRIPED_BYTES;
    nextStripe = striped ? (nextStripe + 1) % streams : nextStripe;
    return link.write(striped ? nextStripe : 0, frame);
  }

  @Override
  public void drive() {
    link.driveStreams();
  }

  @Override
  public boolean serve() {
    return false;
  }

  @Override
  public boolean flush() {
    return false;
  }

  @Override
  public boolean isFlushed() {
    return true;
  }

  @Override
  public void discardBacklog() {}

  @Override
  public long overtakable() {
    return 0;
  }

  @Override
  public boolean holdsBack(Frame frame) {
    return false;
  }

  @Override
  public void catchUp() {}

  @Override
  public void probe() {}

  @Override
  public void confirm(long frames) {}

  @Override
  public boolean isConfirmed() {
    return true;
  }
}
