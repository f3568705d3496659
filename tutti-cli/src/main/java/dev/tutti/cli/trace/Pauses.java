package dev.tutti.cli.trace;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One rank's GC pauses, by its own clock. Those that overlap are joined. */
final class Pauses {
  final NavigableMap<Long, Long> endsByStart = new TreeMap<>();
  long count;

  void add(long startNanos, long endNanos) {
    count++;
    long start = startNanos;
    long end = endNanos;
    for (Map.Entry<Long, Long> other;
        (other = endsByStart.floorEntry(end)) != null && other.getValue() >= start; ) {
      start = Math.min(start, other.getKey());
      end = Math.max(end, other.getValue());
      endsByStart.remove(other.getKey());
    }
    endsByStart.put(start, end);
  }

  long nanos() {
    return nanosBetween(Long.MIN_VALUE, Long.MAX_VALUE);
  }

  long nanosBetween(long fromNanos, long toNanos) {
    long nanos = 0;
    for (Map.Entry<Long, Long> pause = endsByStart.lowerEntry(toNanos);
        pause != null && pause.getValue() > fromNanos;
        pause = endsByStart.lowerEntry(pause.getKey())) {
      nanos += Math.min(toNanos, pause.getValue()) - Math.max(fromNanos, pause.getKey());
    }
    return nanos;
  }
}
