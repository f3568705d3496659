package dev.tutti.transfer;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What metadata says of a region.
 *
 * @param id never used twice by one agent
 */
record Listing(long id, String name, long bytes, Medium medium, boolean readOnly) {
  /** What a region is made of. */
  enum Medium {
    /** From the agent's own arena, so that neighbours can map it. */
    SHARED,
    NATIVE,
    /** A device's address, which only a fabric can use. */
    DEVICE,
    /** A device span, which its agent takes through host memory. */
    STAGED_SPAN,
    /** The same, but its agent's fabrics take it as it is. */
    DIRECT_SPAN,
    FILE
  }

  void write(DataOutputStream out) throws IOException {
    out.writeLong(id);
    out.writeUTF(name);
    out.writeLong(bytes);
    out.writeUTF(medium.name());
    out.writeBoolean(readOnly);
  }

  static Listing read(DataInputStream in) throws IOException {
    return new Listing(
        in.readLong(), in.readUTF(), in.readLong(), Medium.valueOf(in.readUTF()), in.readBoolean());
  }
}
