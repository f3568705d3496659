package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/** A way to join the ranks in a tree under any root. */
interface Tree {
  /**
   * One rank's place.
   *
   * @param parent the rank above, or -1 at the root
   * @param terms this rank's input among the messages that its children send up
   * @param combines whether what it sends up counts as a partial result
   */
  record Node(int parent, List<Integer> children, List<Operand> terms, boolean combines) {
    boolean isRoot() {
      return parent < 0;
    }

    /** Returns a message to each child. */
    List<Operand> down(ScheduleBuilder s) {
      List<Operand> messages = new ArrayList<>();
      children.forEach(child -> messages.add(s.peer(child)));
      return messages;
    }

    Operand up(ScheduleBuilder s) {
      return s.term(parent, combines);
    }
  }

  Node node(ScheduleBuilder s);

  /** Returns the timing of slices that stream one way between the root and the leaves. */
  Timing timing(int ranks);

  /** Returns how a reduction up this tree is ordered. */
  Algorithm.Order order();
}
