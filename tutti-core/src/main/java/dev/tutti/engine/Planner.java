package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Step;
import dev.tutti.transport.Lane;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes and keeps the plans of one rank. */
final class Planner {
  /** Bounds the cache at about 1 MiB, or in a large group at a few of its longest plans. */
  private static final int MAX_PORTS = 8192;

  private static final int MAX_PORTS_A_RANK = 64;

  private final Wiring wiring;
  private final Call call;
  private final Buffer scratch = new Buffer();
  private final Map<Collective, @Nullable Plan[]> plansByRoot = new EnumMap<>(Collective.class);
  private int ports;

  /** Makes a planner whose plans read and write the buffers of the given call. */
  Planner(Wiring wiring, Call call) {
    this.wiring = wiring;
    this.call = call;
  }

  /** Returns the plan for what the call now holds. */
  @SuppressWarnings("ReferenceEquality") // A selector returns the same instances.
  Plan plan() {
    boolean fussy = !call.op.commutes() || call.op.itemWidth() > 1;
    Algorithm algorithm = wiring.selector().select(call.collective, call.blockBytes, fussy);
    @Nullable Plan[] known = plansByRoot.get(call.collective);
    for (Plan plan = known == null ? null : known[call.root]; plan != null; plan = plan.sibling) {
      if (plan.algorithm == algorithm && plan.inPlace == call.inPlace) {
        return plan;
      }
    }
    return add(algorithm);
  }

  private Plan add(Algorithm algorithm) {
    if (ports > Math.max(MAX_PORTS, MAX_PORTS_A_RANK * wiring.ranks())) {
      plansByRoot.clear();
      ports = 0;
    }
    Shape shape = Shape.of(call.collective);
    Schedule schedule = algorithm.schedule(shape, wiring.rank(), wiring.ranks(), call.root);
    Plan plan = new Plan(algorithm, call, bind(schedule), wiring.ranks());
    int roots = shape.root() == Shape.Root.NONE ? 1 : wiring.ranks();
    @Nullable Plan[] known = plansByRoot.computeIfAbsent(call.collective, _ -> new Plan[roots]);
    plan.sibling = known[call.root];
    known[call.root] = plan;
    return plan;
  }

  private Instruction[] bind(Schedule schedule) {
    List<Step> steps = schedule.steps();
    List<Instruction> all = new ArrayList<>();
    for (Step step : steps) {
      Operand.Block sizedBy = step.sizedBy();
      Port sizer = sizedBy == null ? null : new Port(sizedBy, buffer(sizedBy.area()));
      all.add(
          new Instruction(
              step,
              bind(step.sources(), Port.Route.RECEIVE),
              bind(step.targets(), Port.Route.SEND),
              sizer));
    }
    schedule
        .lendableSends(call.inPlace)
        .forEach((send, reply) -> allowLoan(all.get(send), reply < 0 ? null : all.get(reply)));
    schedule.independentReceives(call.inPlace).forEach(index -> all.get(index).mayRunAhead = true);
    List<Instruction> kept = new ArrayList<>();
    for (int index = 0; index < steps.size(); index++) {
      if (!schedule.isNoOp(steps.get(index), call.inPlace)) {
        kept.add(all.get(index));
      }
    }
    return kept.toArray(new Instruction[0]);
  }

  private void allowLoan(Instruction send, @Nullable Instruction reply) {
    for (Port target : send.targets) {
      if (!wiring.neighbours().includes(target.index)) {
        return;
      }
    }
    send.loan = new Loan(wiring.neighbours());
    send.lends = true;
    send.reply = reply;
    if (reply != null) {
      reply.loan = new Loan(wiring.neighbours());
    }
  }

  private Port[] bind(List<Operand> operands, Port.Route peerRoute) {
    Port[] bound = new Port[operands.size()];
    for (int index = 0; index < bound.length; index++) {
      bound[index] =
          switch (operands.get(index)) {
            case Operand.Block block -> new Port(block, buffer(block.area()));
            case Operand.Peer peer ->
                new Port(peer, wiring.links().channel(Lane.COLLECTIVES, peer.rank()), peerRoute);
          };
    }
    ports += bound.length;
    return bound;
  }

  private Buffer buffer(Operand.Area area) {
    if (area != Operand.Area.SCRATCH) {
      return area == Operand.Area.IN ? call.in : call.out;
    }
    if (scratch.segment().byteSize() == 0) {
      scratch.wrap(
          wiring.allocate(
              (long) Schedule.SCRATCH_MESSAGES * wiring.links().slotBytes(Lane.COLLECTIVES)));
    }
    return scratch;
  }
}
