package dev.tutti.engine;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Shape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A schedule bound to one rank's channels and buffers. It serves any count, type and operator. */
final class Plan {
  final Algorithm algorithm;
  final boolean inPlace;
  final Instruction[] instructions;

  /** The same work for blocks of one slice and one size, if it can be put so. */
  final Move @Nullable [] moves;

  final int parts;
  final int widestMessage;

  /** Whether any instruction may lend its block. */
  final boolean lends;

  /** The next plan with the same collective and root. */
  @Nullable Plan sibling;

  Plan(Algorithm algorithm, Call call, Instruction[] instructions, int ranks) {
    this.algorithm = algorithm;
    inPlace = call.inPlace;
    this.instructions = instructions;
    lends = Arrays.stream(instructions).anyMatch(step -> step.lends);
    parts = algorithm.parts(ranks);
    moves =
        parts == 1 && !Shape.of(call.collective).variable() ? Move.of(instructions, call) : null;
    widestMessage = algorithm.widestMessage(ranks);
  }

  int lastLag() {
    return instructions.length == 0 ? 0 : instructions[instructions.length - 1].lag;
  }
}
