package dev.tutti.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Merges the output of a job's ranks into this process's stdout and stderr. */
final class JobOutput {
  private final boolean tagged;
  private final LineSink out;
  private final LineSink err;
  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();

  JobOutput(boolean tagged, Consumer<IOException> onBroken) {
    this.tagged = tagged;
    // System.out would hide a closed pipe from us.
    out = new LineSink(new FileOutputStream(FileDescriptor.out), onBroken);
    err = stderrIsStdout() ? out : new LineSink(new FileOutputStream(FileDescriptor.err), onBroken);
  }

  void follow(int rank, Process process) {
    String tag = tagged ? "[" + rank + "] " : "";
    pumps.add(LinePump.start(process.getInputStream(), out, tag));
    pumps.add(LinePump.start(process.getErrorStream(), err, tag));
  }

  /** Waits for the last output of ranks that have ended. */
  void drain() throws InterruptedException {
    LinePump.drain(pumps);
  }

  /** Prints a message of the launcher's own. */
  void report(String message) {
    byte[] line = ("tutti: " + message + "\n").getBytes(UTF_8);
    err.write(this, new byte[0], line, line.length);
  }

  /** On a terminal or after {@code 2>&1}, the two streams' lines must be kept apart as well. */
  private static boolean stderrIsStdout() {
    try {
      return Files.isSameFile(Path.of("/dev/stdout"), Path.of("/dev/stderr"));
    } catch (IOException _) {
      return false;
    }
  }
}
