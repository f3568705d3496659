package dev.tutti.cli.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A hardware thread. Its socket, L3 cache and core are each named by their lowest CPU number. */
record Cpu(int id, int socket, int cache, int core) {
  /** Returns the CPUs that this process may use, or none where Linux is not there to tell. */
  static List<Cpu> allowed() {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"))) {
      return status
          .filter(line -> line.startsWith("Cpus_allowed_list:"))
          .flatMapToInt(line -> parseList(line.substring(line.indexOf(':') + 1)))
          .mapToObj(Cpu::locate)
          .toList();
    } catch (IOException _) {
      return List.of();
    }
  }

  /** Parses the kernel's notation for sets of CPUs, such as {@code 0-3,8}. */
  static IntStream parseList(String list) {
    return Stream.of(list.strip().split(","))
        .map(range -> range.split("-"))
        .flatMapToInt(
            ends ->
                IntStream.rangeClosed(
                    Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])));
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
      return parseList(Files.readString(list)).min().orElse(ifUnknown);
    } catch (IOException | NumberFormatException _) {
      return ifUnknown;
    }
  }
}
