package dev.tutti.os;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** Facts about this process and the machine it runs on. */
public final class Host {
  /** The length of a {@link #uniqueToken}. */
  public static final int TOKEN_CHARS = 32;

  static final Path DEV_SHM = Path.of("/dev/shm");

  private static final Path SELF = Path.of("/proc/self");
  static final boolean HAS_PROC = Files.exists(SELF);

  private Host() {}

  public static long pid() {
    return ProcessHandle.current().pid();
  }

  /** Returns a word that no other process will come up with. It is not a secret. */
  public static String uniqueToken() {
    HexFormat hex = HexFormat.of();
    return hex.toHexDigits(ThreadLocalRandom.current().nextLong() ^ (pid() << Integer.SIZE))
        + hex.toHexDigits(System.nanoTime());
  }

  /** Returns the host's name, for messages. */
  public static String name() throws IOException {
    return HAS_PROC
        ? Files.readString(Path.of("/proc/sys/kernel/hostname")).strip()
        : InetAddress.getLocalHost().getHostName();
  }

  /** Returns the cores that this process may run on. */
  public static BitSet cores() throws IOException {
    BitSet cores = new BitSet();
    if (!HAS_PROC) {
      cores.set(0, Runtime.getRuntime().availableProcessors());
      return cores;
    }
    for (String line : Files.readAllLines(SELF.resolve("status"), UTF_8)) {
      if (line.startsWith("Cpus_allowed_list:")) {
        for (String range : line.substring(line.indexOf(':') + 1).strip().split(",", -1)) {
          String[] ends = range.split("-", -1);
          cores.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
      }
    }
    return cores;
  }

  /**
   * Returns how many cores' time this process's cgroup may use, if that is fewer than it may run
   * on.
   */
  public static int quota() throws IOException {
    int usable = Runtime.getRuntime().availableProcessors();
    return usable < cores().cardinality() ? usable : Integer.MAX_VALUE;
  }

  /** Returns whether a process has ended, even if its parent has not yet collected it. */
  public static boolean hasEnded(long pid) {
    // On Linux, ProcessHandle takes any process for dead when this one is out of descriptors.
    return HAS_PROC
        ? Files.notExists(Path.of("/proc/" + pid)) || state(pid) == 'Z'
        : ProcessHandle.of(pid).isEmpty();
  }

  /** Returns whether this process may open another's files through {@code /proc}. */
  public static boolean canOpenFilesOf(long pid) {
    // The kernel guards a process's executable as it does its descriptors.
    return Files.isReadable(Path.of("/proc/" + pid + "/fd"))
        && Files.exists(Path.of("/proc/" + pid + "/exe"));
  }

  /** Returns whether a process is stopped, by a signal or a debugger. */
  public static boolean isStopped(long pid) {
    return Character.toUpperCase(state(pid)) == 'T';
  }

  private static char state(long pid) {
    try {
      String stat = new String(Files.readAllBytes(Path.of("/proc/" + pid + "/stat")), US_ASCII);
      return stat.charAt(stat.lastIndexOf(')') + 2);
    } catch (IOException unknown) {
      return '?';
    }
  }
}
