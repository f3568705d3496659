package dev.tutti.transfer;

import dev.tutti.os.Native;

/** Copies between memory that is mapped in this process, with no allocation or system call. */
final class CopyRoute extends DirectRoute {
  private final String name;

  CopyRoute(Node node, String name) {
    super(node);
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  void move(Run run) {
    Pieces pieces = run.pieces;
    Region[] from = run.writes ? pieces.near : pieces.far;
    Region[] to = run.writes ? pieces.far : pieces.near;
    long[] fromAt = run.writes ? pieces.nearAt : pieces.farAt;
    long[] toAt = run.writes ? pieces.farAt : pieces.nearAt;
    for (int index = 0; index < pieces.count && !run.isStopped(); index++) {
      Native.copy(
          from[index].memory(),
          fromAt[index],
          to[index].memory(),
          toAt[index],
          pieces.bytes[index]);
    }
  }
}
