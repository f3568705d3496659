package dev.tutti.cli.run;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/** The private directory in which the ranks of one job find each other. */
final class Rendezvous {
  private final Path directory;
  private final String uri;

  /** Names a new one, so that a {@link Janitor} can know of it before it exists. */
  Rendezvous() {
    this(Path.of(System.getProperty("java.io.tmpdir"), "tutti-" + UUID.randomUUID()).toUri());
  }

  Rendezvous(URI place) {
    directory = Path.of(place);
    uri = place.toString();
  }

  void create() throws IOException {
    Files.createDirectory(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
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
