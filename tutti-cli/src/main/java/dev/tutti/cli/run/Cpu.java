package dev.tutti.cli.run;

import dev.tutti.os.Host;
import dev.tutti.os.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A hardware thread. Its socket, L3 cache and core are each named by their lowest CPU number. */
record Cpu(int id, int socket, int cache, int core) {
  /** Returns the CPUs that this process may use, or none where Linux is not there to tell. */
  static List<Cpu> allowed() {
    try {
      return Host.HAS_PROC ? Host.cores().stream().mapToObj(Cpu::locate).toList() : List.of();
    } catch (IOException _) {
      return List.of();
    }
  }

  private static Cpu locate(int id) {
    Path cpu = Path.of("/sys/devices/system/cpu/cpu" + id);
    return new Cpu(
        id,
        lowestIn(cpu.resolve("topology/core_siblings_list"), 0),
        lowestIn(cpu.resolve("cache/index3/shared_cpu_list"), 0),
        lowestIn(cpu.resolve("topology/thread_siblings_list"), id));
  }

  private static int lowestIn(Path list, int ifUnknown) {
    try {
      return Ranges.parse(Files.readString(list)).nextSetBit(0);
    } catch (IOException | NumberFormatException _) {
      return ifUnknown;
    }
  }
}
