package dev.tutti.engine;

import dev.tutti.schedule.Step;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A step bound to ports. */
final class Instruction {
  final Port[] sources;
  final Port[] targets;

  /** The sources and then the targets. */
  final Port[] ports;

  final int lag;
  final boolean partial;
  final boolean finishes;

  /** The ports in messages of several blocks, which are sent even if this block has run out. */
  final Port[] packedPorts;

  /** A block of the caller's that gives the size, if the step has one. */
  final @Nullable Port sizer;

  /** Whether the source may be lent to the targets in place of being sent. */
  boolean lends;

  /** The loan of its source, or of its target if it takes a reply. */
  @Nullable Loan loan;

  /** The instruction that takes the reply to a loan. */
  @Nullable Instruction reply;

  /** Whether it only receives into a block that may be written whole, ahead of its slices. */
  boolean mayRunAhead;

  /** Whether a loan has done its work for the rest of this call. */
  boolean elided;

  Instruction(Step step, Port[] sources, Port[] targets, @Nullable Port sizer) {
    this.sizer = sizer;
    this.sources = sources;
    this.targets = targets;
    ports = Arrays.copyOf(sources, sources.length + targets.length);
    System.arraycopy(targets, 0, ports, sources.length, targets.length);
    lag = step.lag();
    partial = step.partial();
    finishes = step.finishes();
    packedPorts = Arrays.stream(ports).filter(port -> port.pieces > 1).toArray(Port[]::new);
  }

  /** Returns the port by which this instruction replies to a peer, if it does. */
  @Nullable Port replyTo(int peer) {
    for (Port target : targets) {
      if (target.reply && target.index == peer) {
        return target;
      }
    }
    return null;
  }
}
