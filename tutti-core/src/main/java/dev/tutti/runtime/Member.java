package dev.tutti.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.MismatchException;
import dev.tutti.os.Host;
import dev.tutti.os.Linux;
import dev.tutti.os.Place;
import dev.tutti.os.SharedFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * What a rank tells the others about itself as the job starts.
 *
 * @param quota as {@link Host#quota}
 * @param heapName empty if it makes no native calls
 * @param probeAddress where in its memory a peer can try to read its {@code pid}
 */
record Member(
    String host,
    String rack,
    Place place,
    long pid,
    BitSet cores,
    int quota,
    String heapName,
    long probeAddress) {

  /** Writes it after the settings that all ranks must share. */
  byte[] encode(Map<String, String> settings) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeShort(settings.size());
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      out.writeUTF(setting.getKey());
      out.writeUTF(setting.getValue());
    }
    for (String text :
        List.of(
            host, rack, place.kernel(), place.processes(), place.sharedMemory(), place.network())) {
      out.writeUTF(text);
    }
    out.writeLong(pid);
    out.writeUTF(HexFormat.of().formatHex(cores.toByteArray()));
    out.writeInt(quota);
    out.writeUTF(heapName);
    out.writeLong(probeAddress);
    return bytes.toByteArray();
  }

  /**
   * Reads what a rank sent. The settings come first, so that another version is refused before the
   * rest is misread.
   */
  static Member decode(byte[] bytes, int rank, Map<String, String> ownSettings, int ownRank)
      throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    Map<String, String> settings = new HashMap<>();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      settings.put(in.readUTF(), in.readUTF());
    }
    for (Map.Entry<String, String> setting : ownSettings.entrySet()) {
      String theirs = settings.get(setting.getKey());
      if (!setting.getValue().equals(theirs)) {
        throw new MismatchException(
            "The ranks disagree on %s: rank %d has %s, but rank %d has %s. Start all ranks with the same."
                .formatted(setting.getKey(), ownRank, setting.getValue(), rank, theirs));
      }
    }
    return new Member(
        in.readUTF(),
        in.readUTF(),
        new Place(in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF()),
        in.readLong(),
        BitSet.valueOf(HexFormat.of().parseHex(in.readUTF())),
        in.readInt(),
        in.readUTF(),
        in.readLong());
  }

  /** Returns whether this process can map that member's heap. */
  boolean canBeMapped() {
    try (Arena arena = Arena.ofConfined()) {
      return !heapName.isEmpty() && SharedFile.map(heapName, 0, 1, arena).byteSize() == 1;
    } catch (IOException denied) {
      return false;
    }
  }

  /** Returns whether the kernel copies from that member's memory for this process. */
  boolean canBePulled() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment read = arena.allocate(JAVA_LONG);
      MemorySegment scratch = arena.allocate(Linux.SCRATCH_BYTES, Long.BYTES);
      return Linux.readProcess(pid, probeAddress, read, 0, Long.BYTES, scratch)
          && read.get(JAVA_LONG, 0) == pid;
    }
  }
}
