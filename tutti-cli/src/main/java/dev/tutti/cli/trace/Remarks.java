package dev.tutti.cli.trace;

import dev.tutti.os.Ranges;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers remarks on ranks, and makes one sentence of each, however many ranks it fits. */
final class Remarks {
  private static final int MAX_SENTENCES = 20;

  private final Map<String, BitSet> ranksByRemark = new LinkedHashMap<>();
  private boolean overflowed;

  void add(RankFile file, String remark) {
    add(file.origin.rank(), remark);
  }

  void add(int rank, String remark) {
    if (ranksByRemark.size() < MAX_SENTENCES || ranksByRemark.containsKey(remark)) {
      ranksByRemark.computeIfAbsent(remark, _ -> new BitSet()).set(rank);
    } else {
      overflowed = true;
    }
  }

  void appendTo(List<String> sentences) {
    ranksByRemark.forEach(
        (remark, ranks) ->
            sentences.add(
                "Rank%s %s: %s."
                    .formatted(
                        ranks.cardinality() > 1 ? "s" : "", Ranges.format(ranks, ", "), remark)));
    if (overflowed) {
      sentences.add("More remarks of these kinds are left out: --events shows every call.");
    }
  }
}
