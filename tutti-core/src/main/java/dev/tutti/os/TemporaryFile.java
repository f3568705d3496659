package dev.tutti.os;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A {@link SharedFile} that needs no native call: a file that only its owner may open. */
public final class TemporaryFile implements SharedFile {
  private static final int ZEROS_BYTES = 64 << 10;

  private final Path path;

  private TemporaryFile(Path path) {
    this.path = path;
  }

  /** Makes one in {@code /dev/shm} if there is room, and otherwise in the temporary directory. */
  public static TemporaryFile create(long bytes) throws IOException {
    Path directory =
        Files.isWritable(Host.DEV_SHM) && Host.DEV_SHM.toFile().getUsableSpace() > 2 * bytes
            ? Host.DEV_SHM
            : Path.of(System.getProperty("java.io.tmpdir"));
    TemporaryFile file = new TemporaryFile(Files.createTempFile(directory, "tutti-", ""));
    // Writing reserves the pages. A full file system would otherwise be a bus error in mid-call.
    try (OutputStream out = Files.newOutputStream(file.path)) {
      byte[] zeros = new byte[ZEROS_BYTES];
      for (long written = 0; written < bytes; written += zeros.length) {
        out.write(zeros);
      }
    } catch (IOException e) {
      file.close();
      throw e;
    }
    return file;
  }

  /** Makes one that holds a text. */
  public static TemporaryFile holding(String text) throws IOException {
    TemporaryFile file = create(0);
    try {
      Files.writeString(file.path, text);
    } catch (IOException e) {
      file.close();
      throw e;
    }
    return file;
  }

  @Override
  public String name() {
    return path.toAbsolutePath().toString();
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
