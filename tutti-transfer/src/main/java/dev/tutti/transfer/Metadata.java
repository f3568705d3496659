package dev.tutti.transfer;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/**
 * What an agent tells others of itself. It holds no secret, key or memory address.
 *
 * @param id random, so that an agent is not taken for an earlier one of its name and port
 * @param network names the network stack on which its loopback addresses mean something
 * @param nextRegion the regions below this id that are not listed have been deregistered
 */
record Metadata(
    String name,
    long id,
    String network,
    boolean loopbackOnly,
    int port,
    List<InetAddress> addresses,
    long nextRegion,
    List<Listing> regions) {

  private static final int MAGIC = 0x54555441; // "TUTA"
  private static final int VERSION = 1;

  byte[] encode() {
    return Codec.encode(
        out -> {
          out.writeInt(MAGIC);
          out.writeInt(VERSION);
          out.writeUTF(name);
          out.writeLong(id);
          out.writeUTF(network);
          out.writeBoolean(loopbackOnly);
          out.writeChar(port);
          out.writeInt(addresses.size());
          for (InetAddress address : addresses) {
            Codec.writeBytes(out, address.getAddress());
          }
          out.writeLong(nextRegion);
          out.writeInt(regions.size());
          for (Listing region : regions) {
            region.write(out);
          }
        });
  }

  static Metadata decode(byte[] bytes) {
    DataInputStream in = Codec.reader(bytes);
    try {
      if (in.readInt() != MAGIC) {
        throw new IllegalArgumentException("these bytes are not an agent's metadata");
      }
      int version = in.readInt();
      if (version != VERSION) {
        throw new IllegalArgumentException(
            "the metadata has format %d, not %d; use one version of Tutti"
                .formatted(version, VERSION));
      }
      return new Metadata(
          in.readUTF(),
          in.readLong(),
          in.readUTF(),
          in.readBoolean(),
          in.readChar(),
          Codec.readList(in, _ -> InetAddress.getByAddress(Codec.readBytes(in))),
          in.readLong(),
          Codec.readList(in, Listing::read));
    } catch (IOException e) {
      throw new IllegalArgumentException("the agent's metadata is cut short or damaged", e);
    }
  }
}
