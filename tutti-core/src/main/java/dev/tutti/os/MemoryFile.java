package dev.tutti.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A {@link SharedFile} in no file system (a memfd), which peers open through {@code /proc}. It
 * takes memory only where it is touched, and cannot outlive the processes that use it.
 */
public final class MemoryFile implements SharedFile {
  private static final int MFD_CLOEXEC = 1;
  private static final int PUNCH_HOLE_KEEPING_SIZE = 3;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_PRIVATE_FIXED = 0x12;
  private static final int SMALLEST_PAGE_BYTES = 4096;
  private static final VarHandle INT = JAVA_INT.varHandle();

  private final long descriptor;
  private final String name;

  private MemoryFile(long descriptor, String token) {
    this.descriptor = descriptor;
    this.name = DescriptorName.of(descriptor, token);
  }

  /** Makes one. It needs {@link Linux#available}. */
  public static MemoryFile create(long bytes) throws IOException {
    String token = DescriptorName.newToken();
    long descriptor;
    try (Arena arena = Arena.ofConfined()) {
      descriptor =
          Syscall.MEMFD_CREATE.call(arena.allocateFrom(token).address(), MFD_CLOEXEC, 0, 0);
    }
    if (descriptor < 0) {
      throw new IOException("memfd_create failed");
    }
    MemoryFile file = new MemoryFile(descriptor, token);
    if (Syscall.FTRUNCATE.call(descriptor, bytes, 0, 0) < 0) {
      file.close();
      throw new IOException("cannot give a memfd " + bytes + " bytes");
    }
    return file;
  }

  @Override
  public String name() {
    return name;
  }

  /** Returns a range's memory to the system, whoever has it mapped. */
  public void discard(long offset, long bytes) {
    Syscall.FALLOCATE.call(descriptor, PUNCH_HOLE_KEEPING_SIZE, offset, bytes);
  }

  /**
   * Replaces mapped pages with a private copy, which other processes' writes no longer reach.
   *
   * @param offset where in this file the pages start
   */
  public void detach(MemorySegment pages, long offset) {
    long address = pages.address();
    long mapped =
        Syscall.MMAP.call(
            pages,
            address,
            pages.byteSize(),
            PROT_READ_WRITE,
            MAP_PRIVATE_FIXED,
            descriptor,
            offset);
    if (mapped != address) {
      throw new IllegalStateException("cannot take shared pages back: mmap failed");
    }
    // A private page follows the file until it is first written. Adding zero loses no other write.
    for (long at = 0; at < pages.byteSize(); at += SMALLEST_PAGE_BYTES) {
      int _ = (int) INT.getAndAdd(pages, at, 0);
    }
  }

  @Override
  public void close() {
    Syscall.CLOSE.call(descriptor, 0, 0, 0);
  }
}
