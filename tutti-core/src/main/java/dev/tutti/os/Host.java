package dev.tutti.os;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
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
  public static final boolean HAS_PROC = Files.exists(SELF);

  private Host() {}

  public static long pid() {
    return ProcessHandle.current().pid();
  }

  /** Returns the numbers of this process's open files, or none without {@code /proc}. */
  static String[] descriptors() {
    return requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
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
        cores.or(Ranges.parse(line.substring(line.indexOf(':') + 1)));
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
}
