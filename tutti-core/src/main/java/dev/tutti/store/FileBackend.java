package dev.tutti.store;

import dev.tutti.os.PrivateFiles;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A store in a directory: a log of requests, in files numbered from 0, that each user replays into
 * a table of its own. A writer links a finished draft to the next number, which only one can do. So
 * there are no locks, which parallel file systems often lack, and a crash leaves no half entry.
 */
public final class FileBackend implements Backend {
  private final Path directory;
  private final Table table = new Table();
  private long replayed;
  private boolean closed;

  public FileBackend(Path directory) throws IOException {
    this.directory = PrivateFiles.directory(directory);
  }

  @Override
  public byte @Nullable [] execute(Request request, long timeoutNanos) throws IOException {
    Patience patience = new Patience(timeoutNanos);
    if (request.verb.writes()) {
      return write(request, patience);
    }
    byte[] answer = read(request);
    while (answer == null && request.verb.waits() && patience.nap()) {
      answer = read(request);
    }
    return answer;
  }

  private synchronized byte @Nullable [] read(Request request) throws IOException {
    catchUp();
    return table.apply(request);
  }

  private synchronized byte @Nullable [] write(Request request, Patience patience)
      throws IOException {
    Path draft = Files.createTempFile(directory, "draft", "");
    try {
      Files.write(draft, request.encode());
      while (true) {
        catchUp();
        try {
          Files.createLink(next(), draft);
          replayed++;
          return table.apply(request);
        } catch (FileAlreadyExistsException e) {
          if (!patience.nap()) {
            throw new IOException("other writers kept " + directory + " busy until the timeout", e);
          }
        }
      }
    } finally {
      Files.delete(draft);
    }
  }

  private void catchUp() throws IOException {
    if (closed) {
      throw Backend.closed();
    }
    refresh(directory);
    for (; Files.exists(next()); replayed++) {
      if (Files.size(next()) > Request.MAX_ENCODED_BYTES) {
        throw new IOException(next() + " is too long to be an entry of a store");
      }
      try {
        table.apply(Request.decode(Files.readAllBytes(next())));
      } catch (ProtocolException e) {
        throw new IOException(next() + " is not an entry of a store", e);
      }
    }
  }

  /** Opens a directory, which makes an NFS client check what it remembers of absent files. */
  public static void refresh(Path directory) throws IOException {
    try (var _ = Files.newDirectoryStream(directory)) {
      // Opening it is enough.
    }
  }

  private Path next() {
    return directory.resolve("entry." + replayed);
  }

  @Override
  public synchronized void close() {
    closed = true;
    table.close();
  }
}
