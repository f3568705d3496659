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
    BlockList from = run.writes ? pieces.near() : pieces.far();
    BlockList to = run.writes ? pieces.far() : pieces.near();
    for (int index = 0; index < from.size() && !run.isStopped(); index++) {
      Native.copy(
          from.region(index).memory(),
          from.offset(index),
          to.region(index).memory(),
          to.offset(index),
          from.bytes(index));
    }
  }
}
