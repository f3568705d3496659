import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/** A call and its baseline, timed one straight after the other so that drift cancels. */
final class Duel {
  private record Bout(double micros, double baselineMicros) {}

  final String name;
  final long bytes;

  /** The most that the gap should be. */
  final double aim;

  private final DoubleSupplier subject;
  private final DoubleSupplier baseline;
  private final List<Bout> bouts = new ArrayList<>();

  Duel(String name, long bytes, double aim, DoubleSupplier subject, DoubleSupplier baseline) {
    this.name = name;
    this.bytes = bytes;
    this.aim = aim;
    this.subject = subject;
    this.baseline = baseline;
  }

  void fight() {
    bouts.add(new Bout(subject.getAsDouble(), baseline.getAsDouble()));
  }

  double micros() {
    return median(Bout::micros);
  }

  double baselineMicros() {
    return median(Bout::baselineMicros);
  }

  double ratio() {
    return median(bout -> bout.micros / bout.baselineMicros);
  }

  double extraMicros() {
    return median(bout -> bout.micros - bout.baselineMicros);
  }

  /** The first half of the bouts are the warm-up. */
  private double median(ToDoubleFunction<Bout> figure) {
    double[] kept = bouts.stream().skip(bouts.size() / 2).mapToDouble(figure).sorted().toArray();
    return kept[kept.length / 2];
  }
}
