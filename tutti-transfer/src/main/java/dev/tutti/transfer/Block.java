package dev.tutti.transfer;

/** A run of bytes that lies within a region. */
public record Block(Region region, long offset, long bytes) {
  public Block {
    if (!region.holds(offset, bytes)) {
      throw new IllegalArgumentException(
          "%d bytes at offset %d lie outside %s, which has %d"
              .formatted(bytes, offset, region, region.byteSize()));
    }
  }
}
