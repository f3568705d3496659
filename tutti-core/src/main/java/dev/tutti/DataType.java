package dev.tutti;

/** The type of a span's elements, in the machine's byte order. */
public enum DataType {
  INT8(1),
  UINT8(1),
  INT16(2),
  UINT16(2),
  INT32(4),
  UINT32(4),
  INT64(8),
  UINT64(8),
  /** IEEE 754 half precision, as in {@link Float#floatToFloat16}. */
  FLOAT16(2),
  /** The upper 16 bits of a {@code float}. */
  BFLOAT16(2),
  FLOAT32(4),
  FLOAT64(8);

  private final int bytes;

  DataType(int bytes) {
    this.bytes = bytes;
  }

  /** Returns the size of one element. */
  public int bytes() {
    return bytes;
  }

  /** Returns whether this is one of the four floating-point types. */
  public boolean isFloatingPoint() {
    return this == FLOAT32 || this == FLOAT64 || this == FLOAT16 || this == BFLOAT16;
  }
}
