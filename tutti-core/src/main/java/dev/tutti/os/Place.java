package dev.tutti.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a process runs, as words that two processes have in common if they share the thing named.
 * Containers may share any of these without the others.
 *
 * @param processes the space of process ids
 * @param sharedMemory the file system at {@code /dev/shm}
 */
public record Place(String kernel, String processes, String sharedMemory, String network) {
  public static Place ofThisProcess() throws IOException {
    if (!Host.HAS_PROC) {
      String name = Host.name();
      return new Place(name, name, name, name);
    }
    String kernel = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    // A /proc that was mounted for another PID namespace says nothing about this one's processes.
    String inProc = Files.readSymbolicLink(Path.of("/proc/self")).toString();
    String apart = inProc.equals(Long.toString(Host.pid())) ? "" : inProc;
    return new Place(
        kernel,
        kernel + Files.readSymbolicLink(Path.of("/proc/self/ns/pid")) + apart,
        kernel + (Files.exists(Host.DEV_SHM) ? Files.getAttribute(Host.DEV_SHM, "unix:dev") : ""),
        kernel + Files.readSymbolicLink(Path.of("/proc/self/ns/net")));
  }

  /** Returns this place as if its shared memory were divided, and it had only the given part. */
  public Place inPart(int part) {
    return new Place(kernel, processes, sharedMemory + "/" + part, network);
  }
}
