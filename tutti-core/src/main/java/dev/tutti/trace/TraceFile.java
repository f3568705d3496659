package dev.tutti.trace;

import static dev.tutti.trace.TraceFormat.BLOCK_HEADER_BYTES;
import static dev.tutti.trace.TraceFormat.HEADER_BYTES;
import static dev.tutti.trace.TraceFormat.MAX_BATCH_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tutti.os.PrivateFiles;
import dev.tutti.trace.TraceFormat.Block;
import dev.tutti.trace.TraceFormat.State;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one rank's file, for any thread. It throws nothing once it is open: if a write fails, it
 * logs that and takes no more blocks.
 */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers all come from TraceFormat.allocate.
final class TraceFile implements AutoCloseable {
  /** In place of the position of a block that was not written. */
  static final long LOST = -1;

  private final Path path;
  private final long maxBytes;

  /** Not a channel, which a caller's interrupt would close. */
  private final RandomAccessFile file;

  @SuppressWarnings("MustBeClosedChecker") // close() closes it.
  private final Arena mappings = Arena.ofShared();

  private final Deque<MemorySegment> spareBuffers = new ArrayDeque<>();
  private final Map<String, Integer> algorithms = new HashMap<>();
  private final ByteBuffer header = TraceFormat.allocate(HEADER_BYTES);
  private final ByteBuffer block = TraceFormat.allocate(BLOCK_HEADER_BYTES + MAX_BATCH_BYTES);
  private final MemorySegment payload =
      MemorySegment.ofArray(block.array()).asSlice(BLOCK_HEADER_BYTES);
  private long length = HEADER_BYTES;
  private State state = State.OPEN;

  TraceFile(Path folder, Origin origin, long maxBytes) throws IOException {
    this.maxBytes = maxBytes;
    String name = "job-%016x-rank-%d%s".formatted(origin.job(), origin.rank(), TraceFormat.SUFFIX);
    path = PrivateFiles.directory(folder).resolve(name);
    file = new RandomAccessFile(Files.createFile(path, PrivateFiles.fileMode(path)).toFile(), "rw");
    ByteBuffer fields = TraceFormat.allocate(MAX_BATCH_BYTES);
    fields.putLong(origin.job()).putInt(origin.rank()).putInt(origin.ranks());
    fields.putLong(origin.pid()).putLong(origin.nanos()).putLong(origin.epochNanos());
    appendChecked(Block.RANK, withTexts(fields, origin.host(), origin.clock(), origin.network()));
  }

  private static ByteBuffer withTexts(ByteBuffer fields, String... texts) {
    for (String text : texts) {
      byte[] bytes = text.getBytes(UTF_8);
      fields.putInt(bytes.length).put(bytes);
    }
    return fields;
  }

  void addGroup(long id, int rank, int ranks) {
    appendChecked(Block.GROUP, TraceFormat.allocate(20).putLong(id).putInt(rank).putInt(ranks));
  }

  void addPause(long startNanos, long endNanos) {
    appendChecked(Block.PAUSE, TraceFormat.allocate(20).putLong(startNanos).putLong(endNanos));
  }

  /** Returns the number by which this file knows an algorithm. */
  synchronized int numberOf(String algorithm) {
    if (!algorithms.containsKey(algorithm) && algorithms.size() < CallRecord.MAX_ALGORITHM) {
      algorithms.put(algorithm, algorithms.size() + 1);
      ByteBuffer fields = TraceFormat.allocate(8 + algorithm.getBytes(UTF_8).length);
      appendChecked(Block.ALGORITHM, withTexts(fields, algorithm));
    }
    return algorithms.getOrDefault(algorithm, 0);
  }

  private void appendChecked(Block kind, ByteBuffer fields) {
    fields.putInt(TraceFormat.checksum(fields, fields.position()));
    append(kind, MemorySegment.ofArray(fields.array()), fields.position());
  }

  /** Adds a block, and returns the position of its payload, or {@link #LOST}. */
  synchronized long append(Block kind, MemorySegment source, int bytes) {
    if (state != State.OPEN) {
      return LOST;
    }
    long at = length;
    try {
      if (at + BLOCK_HEADER_BYTES + bytes > maxBytes) {
        throw new IOException("the file has reached TUTTI_TRACE_MAX_MIB");
      }
      block.putInt(0, kind.ordinal()).putInt(Integer.BYTES, bytes);
      MemorySegment.copy(source, 0, payload, 0, bytes);
      write(at, block.array(), BLOCK_HEADER_BYTES + bytes);
      length += BLOCK_HEADER_BYTES + bytes;
      writeHeader();
      return at + BLOCK_HEADER_BYTES;
    } catch (IOException e) {
      stop(e);
      return LOST;
    }
  }

  /** Replaces a record that has been appended. */
  synchronized void rewrite(long at, CallRecord record) {
    try {
      record.write(payload, 0);
      file.seek(at);
      file.write(block.array(), BLOCK_HEADER_BYTES, CallRecord.BYTES);
    } catch (IOException e) {
      stop(e);
    }
  }

  /** Returns an empty batch in the file itself, or null if there is no room. */
  synchronized @Nullable MemorySegment takeBuffer() {
    if (state == State.OPEN && !spareBuffers.isEmpty()) {
      return spareBuffers.pop();
    }
    // Writing reserves the pages. A full file system would otherwise be a bus error in mid-call.
    long at =
        append(Block.BUFFER, MemorySegment.ofArray(new byte[MAX_BATCH_BYTES]), MAX_BATCH_BYTES);
    if (at == LOST) {
      return null;
    }
    boolean interrupted = Thread.interrupted();
    try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, at, MAX_BATCH_BYTES, mappings);
    } catch (IOException e) {
      stop(e);
      return null;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  synchronized void giveBack(MemorySegment emptyBuffer) {
    spareBuffers.push(emptyBuffer);
  }

  private void write(long at, byte[] source, int bytes) throws IOException {
    file.seek(at);
    file.write(source, 0, bytes);
  }

  private void writeHeader() throws IOException {
    header.clear().putLong(TraceFormat.MAGIC).putInt(TraceFormat.VERSION);
    write(0, header.putInt(state.ordinal()).putLong(length).array(), HEADER_BYTES);
  }

  private void stop(IOException cause) {
    if (state == State.OPEN) {
      end(State.STOPPED);
      Monitor.warn("The trace " + path + " stops here, and the job goes on: " + cause.getMessage());
    }
  }

  private void end(State last) {
    state = last;
    try {
      writeHeader();
    } catch (IOException unwritable) {
      // Readers then take the rank to have ended without closing.
    }
  }

  @Override
  public synchronized void close() {
    if (state == State.OPEN) {
      end(State.CLOSED);
    }
    mappings.close();
    try {
      file.close();
    } catch (IOException e) {
      Monitor.warn("The trace " + path + " may be incomplete: " + e.getMessage());
    }
  }
}
