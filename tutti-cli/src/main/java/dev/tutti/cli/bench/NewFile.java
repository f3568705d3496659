package dev.tutti.cli.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Creates a file for results, and keeps earlier ones, as nccl-tests does. */
final class NewFile {
  private NewFile() {}

  /** If the name is taken, it gets the first free suffix of .0, .1 and so on. */
  static Writer create(Path file) throws IOException {
    for (int taken = 0; ; taken++) {
      Path name = taken == 0 ? file : Path.of(file + "." + (taken - 1));
      try {
        Writer writer = Files.newBufferedWriter(name, StandardOpenOption.CREATE_NEW);
        if (taken > 0) {
          System.err.println("# " + file + " exists, so the results go to " + name);
        }
        return writer;
      } catch (FileAlreadyExistsException _) {
        // Try the next name.
      } catch (IOException e) {
        throw new IOException("cannot create a file for the results: " + e, e);
      }
    }
  }
}
