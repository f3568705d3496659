package dev.tutti.transfer;

import dev.tutti.fabric.Residence;

/** Memory that the CPU must not touch. Its address goes to the fabric as it is. */
public final class DeviceMemory {
  final long address;
  final long bytes;
  final Residence residence;

  private DeviceMemory(long address, long bytes, Residence residence) {
    if (bytes <= 0 || residence.device() < 0) {
      throw new IllegalArgumentException(
          "device memory needs a size above zero and a device from 0 up, not %d bytes on device %d"
              .formatted(bytes, residence.device()));
    }
    this.address = address;
    this.bytes = bytes;
    this.residence = residence;
  }

  public static DeviceMemory cuda(int device, long address, long bytes) {
    return new DeviceMemory(address, bytes, new Residence(Residence.Kind.CUDA, device, -1, 0));
  }

  public static DeviceMemory gaudi(int device, long address, long bytes) {
    return new DeviceMemory(address, bytes, new Residence(Residence.Kind.GAUDI, device, -1, 0));
  }

  /**
   * Returns the same memory, to be registered as the part of a dma-buf that starts at an offset.
   */
  public DeviceMemory inDmaBuf(int descriptor, long offset) {
    if (descriptor < 0 || offset < 0) {
      throw new IllegalArgumentException("a dma-buf's descriptor and offset cannot be negative");
    }
    return new DeviceMemory(
        address, bytes, new Residence(residence.kind(), residence.device(), descriptor, offset));
  }
}
