package dev.tutti.os;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * A {@link SharedFile} that needs no native call: a file that only its owner may open. Where peers
 * can reach it through {@code /proc} it is <em>unlisted</em>: it leaves its directory as it is
 * opened, so that no death can leave it behind.
 */
public final class TemporaryFile implements SharedFile {
  private static final int ZEROS_BYTES = 64 << 10;

  private final Path path;
  private final OutputStream content;
  private String name;

  private TemporaryFile(Path directory, boolean unlisted) throws IOException {
    if (unlisted) {
      path = directory.resolve(DescriptorName.newToken());
      var mode = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
      content =
          Channels.newOutputStream(
              Files.newByteChannel(path, Set.of(CREATE_NEW, WRITE, DELETE_ON_CLOSE), mode));
    } else {
      path = Files.createTempFile(directory, "tutti-", "");
      content = Files.newOutputStream(path);
    }
    name = path.toAbsolutePath().toString();
  }

  /** Makes one in {@code /dev/shm} if there is room, and otherwise in the temporary directory. */
  public static TemporaryFile create(long bytes, boolean unlisted) throws IOException {
    return repeating(new byte[ZEROS_BYTES], bytes, unlisted);
  }

  /** Makes one that holds a text. */
  public static TemporaryFile holding(String text, boolean unlisted) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    return repeating(bytes, bytes.length, unlisted);
  }

  private static TemporaryFile repeating(byte[] piece, long bytes, boolean unlisted)
      throws IOException {
    boolean fits =
        Files.isWritable(Host.DEV_SHM) && Host.DEV_SHM.toFile().getUsableSpace() > 2 * bytes;
    TemporaryFile file =
        new TemporaryFile(
            fits ? Host.DEV_SHM : Path.of(System.getProperty("java.io.tmpdir")), unlisted);
    try {
      // Writing reserves the pages. A full file system would otherwise be a bus error in mid-call.
      for (long written = 0; written < bytes; written += piece.length) {
        file.content.write(piece);
      }
      if (unlisted) {
        file.name = DescriptorName.find(file.path.getFileName().toString());
      }
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /**
   * Deletes another process's file, if it is listed, once nobody needs its name. Its maker may have
   * died.
   */
  public static void withdraw(String name) {
    if (name.matches(".*[/\\\\]tutti-\\d+")) {
      boolean _ = Path.of(name).toFile().delete();
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void close() {
    try {
      content.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
