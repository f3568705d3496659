package dev.tutti.device;

import dev.tutti.DeviceMemory;

/** A stretch of a device's memory, and the stream that calls on it are ordered on. */
public record Allocation(Device device, long stream, Lease lease) implements DeviceMemory {
  @Override
  public int deviceIndex() {
    return device.index();
  }
}
