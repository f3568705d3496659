package dev.tutti.transfer;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.os.Linux;
import dev.tutti.os.SharedFile;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What two agents tell each other once they have proved the secret.
 *
 * @param processes names the space in which its pid means something
 * @param idAddress where its id is in its memory, for a neighbour to try reading
 * @param transports those that it allows, each with its address there if it is a fabric
 */
record Introduction(
    String name,
    long id,
    String processes,
    long pid,
    long idAddress,
    String heapName,
    Map<String, byte[]> transports) {

  byte[] encode() {
    return Codec.encode(
        out -> {
          out.writeUTF(name);
          out.writeLong(id);
          out.writeUTF(processes);
          out.writeLong(pid);
          out.writeLong(idAddress);
          out.writeUTF(heapName);
          out.writeInt(transports.size());
          for (Map.Entry<String, byte[]> transport : transports.entrySet()) {
            out.writeUTF(transport.getKey());
            Codec.writeBytes(out, transport.getValue());
          }
        });
  }

  static Introduction read(DataInputStream in) throws IOException {
    Map<String, byte[]> transports = new LinkedHashMap<>();
    Introduction introduction =
        new Introduction(
            in.readUTF(),
            in.readLong(),
            in.readUTF(),
            in.readLong(),
            in.readLong(),
            in.readUTF(),
            transports);
    Codec.readList(in, _ -> Map.entry(in.readUTF(), Codec.readBytes(in)))
        .forEach(transport -> transports.put(transport.getKey(), transport.getValue()));
    return introduction;
  }

  /** Returns whether the kernel will copy this agent's memory for another, in this process. */
  boolean canBePulledBy(Introduction own) {
    if (!isNeighbourOf(own)) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment found = arena.allocate(JAVA_LONG);
      MemorySegment scratch = arena.allocate(Linux.SCRATCH_BYTES, Long.BYTES);
      return Linux.readProcess(pid, idAddress, found, 0, Long.BYTES, scratch)
          && found.get(JAVA_LONG, 0) == id;
    }
  }

  /** Returns whether another agent, in this process, can map this one's arenas. */
  boolean canBeMappedBy(Introduction own) {
    if (!isNeighbourOf(own)) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      SharedFile.map(heapName, 0, 1, arena);
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  /** Only an agent that uses shared memory, and Linux's calls, has a heap. */
  private boolean isNeighbourOf(Introduction own) {
    return processes.equals(own.processes) && !heapName.isEmpty() && !own.heapName.isEmpty();
  }
}
