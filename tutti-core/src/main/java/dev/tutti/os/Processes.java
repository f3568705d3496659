package dev.tutti.os;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What can be seen of this host's other processes, by their ids. */
public final class Processes {
  private Processes() {}

  /** Returns whether a process has ended, even if its parent has not yet collected it. */
  public static boolean hasEnded(long pid) {
    // On Linux, ProcessHandle takes any process for dead when this one is out of descriptors.
    return Host.HAS_PROC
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
