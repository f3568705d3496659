package dev.tutti.engine;

import dev.tutti.schedule.Algorithm;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A schedule bound to one rank's channels and buffers. It serves any count, type and operator. */
final class Plan {
  final Algorithm algorithm;
  final boolean inPlace;
  final Instruction[] instructions;
  final int parts;
  final int widestMessage;

  /** Whether any instruction may lend its block. */
  final boolean lends;

  /** The next plan with the same collective and root. */
  @Nullable Plan sibling;

  Plan(Algorithm algorithm, boolean inPlace, Instruction[] instructions, int ranks) {
    this.algorithm = algorithm;
    this.inPlace = inPlace;
    this.instructions = instructions;
    lends = Arrays.stream(instructions).anyMatch(step -> step.lends);
    parts = algorithm.parts(ranks);
    widestMessage = algorithm.widestMessage(ranks);
  }

  int lastLag() {
    return instructions.length == 0 ? 0 : instructions[instructions.length - 1].lag;
  }
}
