package dev.tutti.cli.run;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;

/**
 * Clears up after a launcher that was killed. A shell waits on a pipe from the launcher, and if
 * that closes without a word it becomes a JVM that ends the job.
 */
final class Janitor {
  /** With job control it has a process group of its own, so a kill of the launcher's spares it. */
  private static final String SCRIPT =
      "trap '' INT TERM HUP; set -m; { read -r _ || exec \"$@\"; } & wait";

  private final Process shell;

  Janitor(Rendezvous rendezvous, Instant launch) throws IOException {
    shell =
        new ProcessBuilder(
                "bash",
                "-c",
                SCRIPT,
                "tutti-janitor",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Janitor.class.getName(),
                rendezvous.uri(),
                launch.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
  }

  static void main(String[] args) throws InterruptedException {
    Rendezvous rendezvous = new Rendezvous(URI.create(args[0]));
    new ProcessTree(rendezvous, Instant.parse(args[1])).end();
    rendezvous.delete();
  }

  void dismiss() throws InterruptedException {
    try (OutputStream pipe = shell.getOutputStream()) {
      pipe.write('\n');
    } catch (IOException _) {
      // It has gone already.
    }
    shell.waitFor();
  }
}
