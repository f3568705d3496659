package dev.tutti.os;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Zeroed memory that other processes of this user can map by name, until it is closed. */
public sealed interface SharedFile extends AutoCloseable permits MemoryFile, TemporaryFile {
  String name();

  /** Withdraws the name. Mappings stay valid. */
  @Override
  void close();

  /** Returns where this process finds the file that has the given {@link #name}. */
  static Path pathOf(String name) throws IOException {
    return DescriptorName.resolve(name);
  }

  /** Maps part of the file that has the given {@link #name}, for as long as the arena is open. */
  static MemorySegment map(String name, long offset, long bytes, Arena arena) throws IOException {
    try (FileChannel file =
        FileChannel.open(pathOf(name), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return Native.asPlain(file.map(FileChannel.MapMode.READ_WRITE, offset, bytes, arena), arena);
    }
  }
}
