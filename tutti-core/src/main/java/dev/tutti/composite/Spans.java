package dev.tutti.composite;

import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.device.Allocation;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks of arguments, for calls that must refuse a bad one before their first part. */
public final class Spans {
  private Spans() {}

  public static Span checkReadable(@Nullable Span span, String name) {
    if (span == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    if (span.device() != null) {
      throw new IllegalArgumentException(name + " is on a device, but must be in host memory");
    }
    if (!span.segment().scope().isAlive()) {
      throw new IllegalArgumentException(name + " belongs to a closed arena");
    }
    if (!span.segment().isAccessibleBy(Thread.currentThread())) {
      throw new IllegalArgumentException(name + " is confined to another thread");
    }
    return span;
  }

  public static Span checkWritable(@Nullable Span span, String name) {
    Span readable = checkReadable(span, name);
    if (readable.segment().isReadOnly()) {
      throw new IllegalArgumentException(name + " is read-only");
    }
    return readable;
  }

  /** As {@link #checkWritable}, for a call that also takes device memory. */
  public static Span checkWritableAnywhere(@Nullable Span span, String name) {
    if (span != null && span.device() instanceof Allocation onDevice) {
      if (!onDevice.lease().isOpen()) {
        throw new IllegalArgumentException(name + " belongs to a closed arena");
      }
      return span;
    }
    return checkWritable(span, name);
  }

  static void checkReducible(Span span, String name, @Nullable ReduceOp op) {
    if (op == null) {
      throw new IllegalArgumentException("op is null");
    }
    if (!op.supports(span.type()) || span.count() % op.itemWidth() != 0) {
      throw new IllegalArgumentException("op " + op + " cannot take " + name + ", a " + span);
    }
  }

  /** Checks that no two writable spans overlap, by comparing neighbours in memory. */
  public static void checkDisjoint(List<Span> spans, IntFunction<String> names) {
    IdentityHashMap<Object, Integer> arrays = new IdentityHashMap<>();
    int[] homes = new int[spans.size()];
    for (int i = 0; i < homes.length; i++) {
      Object base = spans.get(i).segment().heapBase().orElse(MemorySegment.NULL);
      homes[i] = arrays.computeIfAbsent(base, _ -> arrays.size());
    }
    List<Integer> sorted =
        IntStream.range(0, homes.length)
            .filter(i -> spans.get(i).count() > 0)
            .boxed()
            .sorted(
                Comparator.<Integer>comparingInt(i -> homes[i])
                    .thenComparingLong(i -> spans.get(i).segment().address()))
            .toList();
    for (int at = 1; at < sorted.size(); at++) {
      int lower = sorted.get(at - 1);
      int upper = sorted.get(at);
      if (spans.get(lower).overlaps(spans.get(upper))) {
        throw new IllegalArgumentException(names.apply(lower) + " overlaps " + names.apply(upper));
      }
    }
  }
}
