package dev.tutti;

/**
 * Where a span lies that is not in host memory. {@code dev.tutti.cuda.Gpu} makes such spans. Only
 * Tutti implements this.
 */
public interface DeviceMemory {
  /** Returns the device's number in this process. */
  int deviceIndex();

  /** Returns the handle of the stream that calls on the span are ordered on. */
  long stream();
}
