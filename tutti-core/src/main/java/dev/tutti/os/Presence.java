package dev.tutti.os;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Tells whether processes are alive where their ids mean nothing to each other. Each locks its own
 * byte of one file, and the kernel unlocks it when the process ends.
 */
public final class Presence implements Closeable {
  private final FileChannel file;

  /** Opens the file, which may then be deleted. */
  public Presence(Path path) throws IOException {
    file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  /**
   * Takes a place. The process must not open the file again, since closing it would unlock this.
   */
  public void sit(int place) throws IOException {
    if (file.tryLock(place, 1, false) == null) {
      throw new IOException("place " + place + " is taken");
    }
  }

  public synchronized boolean isVacant(int place) {
    try (FileLock lock = file.tryLock(place, 1, true)) {
      return lock != null;
    } catch (OverlappingFileLockException | IOException heldHereOrUnknown) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
