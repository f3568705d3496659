package dev.tutti.tuning;

import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;

/**
 * What one rank does for one slice, counted from its schedule.
 *
 * @param blocks the blocks that it reads or writes
 */
record Workload(int messages, int steps, int blocks) {

  static Workload of(Schedule schedule) {
    int messages = 0;
    int blocks = 0;
    for (Step step : schedule.steps()) {
      for (Operand operand : step.operands()) {
        messages += operand instanceof Operand.Peer peer && peer.piece() == 0 ? 1 : 0;
        blocks++;
      }
    }
    return new Workload(messages, schedule.steps().size(), blocks);
  }

  double nanos(Costs costs, double sliceBytes) {
    return messages * costs.message()
        + steps * costs.step()
        + blocks * sliceBytes / 1024 * costs.kibibyte();
  }
}
