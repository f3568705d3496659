package dev.tutti.cli.run;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The private directory in which the ranks of one job find each other. */
final class Rendezvous {
  private final Path directory;
  private final String uri;

  Rendezvous() throws IOException {
    directory = Files.createTempDirectory("tutti-"); // Of mode 0700 on POSIX systems.
    uri = directory.toUri().toString();
  }

  String uri() {
    return uri;
  }

  /** Deletes what it can: a leftover file is no reason to change the job's status. */
  void delete() {
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException | UncheckedIOException _) {
      // A rank has removed it already.
    }
  }
}
