package dev.tutti.cli.trace;

import java.util.List;

/** What one rank recorded on one group. */
final class Seat {
  final RankFile file;
  private final long group;

  /** In the order of their starts. */
  final Batches calls = new Batches(this);

  /** Those that did not have the group's engine. */
  final Batches asides = new Batches(this);

  Seat(RankFile file, long group) {
    this.file = file;
    this.group = group;
  }

  List<Cursor> cursors() {
    return List.of(calls.cursor(), asides.cursor());
  }

  String groupName() {
    return group == file.origin.job() ? "world" : Trace.name(group);
  }
}
