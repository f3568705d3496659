package dev.tutti.cli.gpu;

import dev.tutti.Span;
import dev.tutti.cuda.Gpu;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/**
 * Lets the CPU write and read spans wherever they are. Those of a GPU pass through a window of host
 * memory, so the host needs no room for the whole.
 *
 * @param gpu null if the spans are in host memory
 */
public record HostAccess(@Nullable Gpu gpu) {
  private static final long WINDOW_BYTES = 4 << 20;

  /** Sets every element of a window, which starts at element {@code first} of its span. */
  public interface Writer {
    void write(Span window, long first);
  }

  /** Counts something in a window, which starts at element {@code first} of its span. */
  public interface Counter {
    long count(Span window, long first);
  }

  public void write(Span span, Writer writer) {
    if (gpu == null) {
      writer.write(span, 0);
      return;
    }
    sumOverWindows(
        span,
        (window, first) -> {
          writer.write(window, first);
          gpu.copy(window, span.slice(first, window.count()));
          return 0;
        });
  }

  public void fill(Span span, byte value) {
    write(span, (window, _) -> window.segment().fill(value));
  }

  /** Returns the sum of the counts of all windows. */
  public long count(Span span, Counter counter) {
    if (gpu == null) {
      return counter.count(span, 0);
    }
    return sumOverWindows(
        span,
        (window, first) -> {
          gpu.copy(span.slice(first, window.count()), window);
          return counter.count(window, first);
        });
  }

  public void copy(Span from, Span to) {
    if (gpu == null) {
      to.segment().copyFrom(from.segment());
    } else {
      gpu.copy(from, to);
    }
  }

  private static long sumOverWindows(Span span, Counter counter) {
    long bytes = Math.min(WINDOW_BYTES, span.segment().byteSize());
    try (Arena arena = Arena.ofConfined()) {
      Span window = Span.of(arena.allocate(bytes, Long.BYTES), span.type());
      long sum = 0;
      for (long first = 0; first < span.count(); first += window.count()) {
        long count = Math.min(window.count(), span.count() - first);
        sum += counter.count(window.slice(0, count), first);
      }
      return sum;
    }
  }
}
