package dev.tutti.runtime;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.Span;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.engine.CollectiveCalls.Sequence;
import dev.tutti.engine.CollectiveCalls.Spec;
import dev.tutti.trace.Form;
import java.util.BitSet;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out the members of a group that is formed from another. */
final class Subgroups {
  private Subgroups() {}

  /** Asks all ranks for their colours, and returns those that share this rank's, in order. */
  static int[] split(Group parent, int color, int key, long timeoutNanos) {
    if (color < 0 && color != Communicator.NO_COLOR) {
      throw parent.collectives.reject(
          Purpose.SPLIT,
          Collective.ALL_GATHER,
          Form.BLOCKING,
          new IllegalArgumentException(
              "split on rank %d: color is %d, but must be 0 or more, or NO_COLOR"
                  .formatted(parent.rank, color)));
    }
    int[] choices = new int[2 * parent.size()];
    Spec ask =
        new Spec(
            Collective.ALL_GATHER,
            Span.of(new int[] {color, key}),
            Span.of(choices),
            null,
            0,
            null,
            null);
    parent
        .collectives
        .prepare(Form.BLOCKING, () -> new Sequence<>(Purpose.SPLIT, ask, null, () -> choices))
        .start(timeoutNanos)
        .await();
    return IntStream.range(0, parent.size())
        .filter(rank -> choices[2 * rank] == color)
        .boxed()
        .sorted(Comparator.comparingInt(rank -> choices[2 * rank + 1]))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Returns a copy of a list of ranks that is fit to be a group with this rank in it. */
  static int[] checked(Group parent, int @Nullable [] ranks) {
    if (ranks == null) {
      throw new IllegalArgumentException("subgroup on rank " + parent.rank + ": ranks is null");
    }
    int[] members = ranks.clone();
    BitSet seen = new BitSet();
    for (int member : members) {
      if (member < 0 || member >= parent.size() || seen.get(member)) {
        throw new IllegalArgumentException(
            "subgroup on rank %d: ranks holds %d, but must hold different ranks from 0 to %d"
                .formatted(parent.rank, member, parent.size() - 1));
      }
      seen.set(member);
    }
    if (!seen.get(parent.rank)) {
      throw new IllegalArgumentException(
          "subgroup on rank %d: ranks does not hold this rank; only members call it"
              .formatted(parent.rank));
    }
    return members;
  }
}
