package dev.tutti.conformance;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tutti.Communicator;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** One rank's source of every kind of memory. */
final class Memory implements AutoCloseable {
  enum Kind {
    BYTE_ARRAY,
    FLOAT_ARRAY,
    LONG_ARRAY,
    DIRECT_BUFFER,
    CONFINED,
    NATIVE,
    MAPPED,
    NEW_ARENA
  }

  private static final int MAPPED_BYTES = 256 << 20;

  private final Arena confined = Arena.ofConfined();
  private final Arena shared = Arena.ofShared();
  private final Arena newArena;
  private MemorySegment unusedMapping = MemorySegment.NULL;

  Memory(Communicator comm) {
    newArena = comm.newArena();
  }

  MemorySegment allocate(Kind kind, int bytes) throws IOException {
    MemorySegment whole =
        switch (kind) {
          case BYTE_ARRAY -> MemorySegment.ofArray(new byte[bytes]);
          case FLOAT_ARRAY -> MemorySegment.ofArray(new float[bytes / 4 + 1]);
          case LONG_ARRAY -> MemorySegment.ofArray(new long[bytes / 8 + 1]);
          case DIRECT_BUFFER -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(bytes));
          case CONFINED -> confined.allocate(bytes, 8);
          case NATIVE -> shared.allocate(bytes, 8);
          case MAPPED -> map(bytes);
          case NEW_ARENA -> newArena.allocate(bytes, 8);
        };
    return whole.asSlice(0, bytes);
  }

  private MemorySegment map(int bytes) throws IOException {
    if (!unusedMapping.isMapped()) {
      try (FileChannel file =
          FileChannel.open(Files.createTempFile("tutti-test", ""), READ, WRITE, DELETE_ON_CLOSE)) {
        unusedMapping = file.map(FileChannel.MapMode.READ_WRITE, 0, MAPPED_BYTES, shared);
      }
    }
    MemorySegment mapping = unusedMapping;
    unusedMapping = mapping.asSlice((bytes + 7) & -8);
    return mapping;
  }

  @Override
  public void close() {
    confined.close();
    shared.close();
    newArena.close();
  }
}
