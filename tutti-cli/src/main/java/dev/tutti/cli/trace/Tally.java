package dev.tutti.cli.trace;

import dev.tutti.cli.trace.TraceSummary.Row;
import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Sums calls by their name and form. */
final class Tally {
  private static final CallName[] NAMES = CallName.values();
  private static final Form[] FORMS = Form.values();

  private final LongSummaryStatistics[] times =
      new LongSummaryStatistics[NAMES.length * FORMS.length];
  private final long[] bytes = new long[times.length];
  private final long[] errors = new long[times.length];

  Tally() {
    Arrays.setAll(times, _ -> new LongSummaryStatistics());
  }

  void add(CallRecord call) {
    int row = call.name().ordinal() * FORMS.length + call.form().ordinal();
    times[row].accept(call.nanos());
    if (call.outcome().isError()) {
      errors[row]++;
    } else {
      bytes[row] += call.bytes;
    }
  }

  void add(Tally other) {
    for (int row = 0; row < times.length; row++) {
      times[row].combine(other.times[row]);
      bytes[row] += other.bytes[row];
      errors[row] += other.errors[row];
    }
  }

  /** Returns them longest first. */
  List<Row> rows() {
    long allNanos = Arrays.stream(times).mapToLong(LongSummaryStatistics::getSum).sum();
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < times.length; row++) {
      LongSummaryStatistics time = times[row];
      if (time.getCount() > 0) {
        rows.add(
            new Row(
                NAMES[row / FORMS.length].toString(),
                FORMS[row % FORMS.length],
                time.getSum(),
                (double) time.getSum() / Math.max(1, allNanos),
                time.getCount(),
                time.getMin(),
                time.getMax(),
                bytes[row],
                errors[row]));
      }
    }
    rows.sort(Comparator.comparingLong(Row::nanos).reversed());
    return List.copyOf(rows);
  }
}
