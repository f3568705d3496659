package dev.tutti.composite;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collectives on many spans in place. Short spans of one type are packed into parcels. */
public final class ManySpans {
  /** From this size on, copying a span in and out costs more than a call of its own. */
  private static final long LONG_SPAN_BYTES = 256 << 10;

  /** A parcel leaves once it has this much, so that it is still in the cache when unpacked. */
  private static final long PARCEL_BYTES = 1 << 20;

  private static final long HASH_MULTIPLIER = 0x9e3779b97f4a7c15L;

  private ManySpans() {}

  /** As {@link Communicator#allReduce(List, ReduceOp)}. */
  public static void allReduce(Communicator comm, List<Span> spans, ReduceOp op) {
    Composite.run(
        comm,
        "allReduce",
        () -> check(spans, op),
        () -> {
          forEachParcel(spans, parcel -> comm.allReduce(parcel, op));
          return spans;
        });
  }

  private static String check(@Nullable List<Span> spans, ReduceOp op) {
    if (spans == null) {
      throw new IllegalArgumentException("inOut is null");
    }
    long layout = 0;
    int index = 0;
    for (Span span : spans) {
      String name = name(index++);
      Spans.checkReducible(Spans.checkWritableAnywhere(span, name), name, op);
      layout =
          (layout + (span.count() << 5) + (span.device() == null ? 0 : 16) + span.type().ordinal())
              * HASH_MULTIPLIER;
      layout ^= layout >>> Integer.SIZE;
    }
    Spans.checkDisjoint(List.copyOf(spans), ManySpans::name);
    return spans.size() + " spans, layout " + Long.toHexString(layout);
  }

  private static String name(int index) {
    return "span " + index;
  }

  /** Has a collective work in place on all the spans, in parcels that depend only on the layout. */
  public static void forEachParcel(List<Span> spans, Consumer<Span> collective) {
    Map<DataType, Parcel> open = new EnumMap<>(DataType.class);
    for (Span span : spans) {
      if (span.segment().byteSize() >= LONG_SPAN_BYTES || span.device() != null) {
        collective.accept(span);
      } else {
        Parcel parcel = open.computeIfAbsent(span.type(), _ -> new Parcel());
        parcel.add(span);
        if (parcel.bytes >= PARCEL_BYTES) {
          parcel.send(collective);
          open.remove(span.type());
        }
      }
    }
    open.values().forEach(parcel -> parcel.send(collective));
  }

  private static final class Parcel {
    private final List<Span> spans = new ArrayList<>();
    private long bytes;

    void add(Span span) {
      spans.add(span);
      bytes += span.segment().byteSize();
    }

    void send(Consumer<Span> collective) {
      if (spans.size() == 1) {
        collective.accept(spans.getFirst());
        return;
      }
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment packed = arena.allocate(bytes, Long.BYTES);
        long at = 0;
        for (Span span : spans) {
          MemorySegment.copy(span.segment(), 0, packed, at, span.segment().byteSize());
          at += span.segment().byteSize();
        }
        collective.accept(Span.of(packed, spans.getFirst().type()));
        at = 0;
        for (Span span : spans) {
          MemorySegment.copy(packed, at, span.segment(), 0, span.segment().byteSize());
          at += span.segment().byteSize();
        }
      }
    }
  }
}
