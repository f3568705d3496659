package dev.tutti.cli.trace;

import static dev.tutti.trace.TraceFormat.BLOCK_HEADER_BYTES;
import static dev.tutti.trace.TraceFormat.COUNT_AT;
import static dev.tutti.trace.TraceFormat.FIRST_AT;
import static dev.tutti.trace.TraceFormat.GROUP_AT;
import static dev.tutti.trace.TraceFormat.HEADER_BYTES;
import static dev.tutti.trace.TraceFormat.MAX_BATCH_BYTES;
import static dev.tutti.trace.TraceFormat.MAX_RECORDS;
import static dev.tutti.trace.TraceFormat.RECORDS_AT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Origin;
import dev.tutti.trace.TraceFormat;
import dev.tutti.trace.TraceFormat.Block;
import dev.tutti.trace.TraceFormat.State;
import java.io.Closeable;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One rank's file. It keeps where the batches of calls are, and not the calls. */
final class RankFile implements Closeable {
  /** Says what is wrong with a file, in words that follow its name. */
  static final class Unreadable extends IOException {
    private static final long serialVersionUID = 1;

    Unreadable(String reason) {
      super(reason);
    }
  }

  final Path path;
  final Origin origin;
  final State state;
  final Map<Long, Seat> seats = new LinkedHashMap<>();
  final Pauses pauses = new Pauses();

  /** Why it was not read to its end. */
  @Nullable String damage;

  private final FileChannel channel;
  private final List<String> algorithms = new ArrayList<>(List.of(""));
  private final long length;
  private long position = HEADER_BYTES;

  /** Reads who wrote it, and no more. */
  private RankFile(Path path, FileChannel channel) throws IOException {
    this.path = path;
    this.channel = channel;
    if (channel.size() == 0) {
      throw new Unreadable("is empty: its rank found the disk full, or was killed as it started");
    }
    if (channel.size() < Long.BYTES || read(0, Long.BYTES).getLong() != TraceFormat.MAGIC) {
      throw new Unreadable("is not a Tutti trace");
    }
    ByteBuffer header = read(Long.BYTES, HEADER_BYTES - Long.BYTES);
    int version = header.getInt();
    if (version != TraceFormat.VERSION) {
      throw new Unreadable(
          "has format %d, but this Tutti reads format %d: use the version that wrote it"
              .formatted(version, TraceFormat.VERSION));
    }
    state = choose(State.values(), header.getInt());
    length = header.getLong();
    ByteBuffer block = read(position, BLOCK_HEADER_BYTES);
    require(block.getInt() == Block.RANK.ordinal());
    origin = readOrigin(checkedPayload(block.getInt()));
  }

  static RankFile open(Path path) throws IOException {
    FileChannel channel = FileChannel.open(path);
    try {
      return new RankFile(path, channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private Origin readOrigin(ByteBuffer fields) throws IOException {
    try {
      Origin read =
          new Origin(
              fields.getLong(),
              fields.getInt(),
              fields.getInt(),
              fields.getLong(),
              fields.getLong(),
              fields.getLong(),
              text(fields),
              text(fields),
              text(fields));
      require(read.rank() >= 0 && read.rank() < read.ranks() && position <= length);
      return read;
    } catch (BufferUnderflowException e) {
      throw damaged();
    }
  }

  /** Control characters would act on a terminal. */
  private String text(ByteBuffer fields) throws Unreadable {
    int bytes = fields.getInt();
    require(bytes >= 0 && bytes <= fields.remaining());
    byte[] text = new byte[bytes];
    fields.get(text);
    return new String(text, UTF_8).replaceAll("\\p{Cc}", "?");
  }

  /** Reads the blocks' headers as far as they are sound. */
  void index() throws IOException {
    List<Long> buffers = new ArrayList<>();
    try {
      while (position < length) {
        indexBlock(buffers);
      }
      if (state == State.CLOSED) {
        require(position == channel.size());
        return; // Closing empties the buffers.
      }
      for (long at : buffers) {
        position = at;
        adoptBuffer(read(at, MAX_BATCH_BYTES));
      }
    } catch (Unreadable e) {
      damage = e.getMessage();
    } catch (BufferUnderflowException e) {
      damage = damaged().getMessage();
    }
  }

  private void indexBlock(List<Long> buffers) throws IOException {
    ByteBuffer header = read(position, BLOCK_HEADER_BYTES);
    Block kind = choose(Block.values(), header.getInt());
    int bytes = header.getInt();
    switch (kind) {
      case RANK -> throw damaged();
      case GROUP -> {
        ByteBuffer fields = checkedPayload(bytes);
        long group = fields.getLong();
        seats.put(group, new Seat(this, group));
      }
      case ALGORITHM -> algorithms.add(text(checkedPayload(bytes)));
      case PAUSE -> {
        ByteBuffer fields = checkedPayload(bytes);
        pauses.add(fields.getLong(), fields.getLong());
      }
      case BUFFER -> {
        require(bytes == MAX_BATCH_BYTES);
        buffers.add(skipPayload(bytes));
      }
      case CALLS, ASIDE -> indexBatch(kind, bytes);
    }
  }

  private void indexBatch(Block kind, int bytes) throws IOException {
    ByteBuffer batch = read(position + BLOCK_HEADER_BYTES, RECORDS_AT);
    Seat seat = seatOf(batch);
    int count = countOf(batch);
    require(bytes == RECORDS_AT + count * CallRecord.BYTES);
    require(batch.getLong(FIRST_AT) == (kind == Block.CALLS ? seat.calls.records() : 0));
    (kind == Block.CALLS ? seat.calls : seat.asides).add(skipPayload(bytes) + RECORDS_AT, count);
  }

  /** It is kept in memory, because a rank that still runs will write over it. */
  private void adoptBuffer(ByteBuffer batch) throws IOException {
    int count = countOf(batch);
    boolean isOfALaterGroup = state == State.OPEN && !seats.containsKey(batch.getLong(GROUP_AT));
    if (count > 0 && !isOfALaterGroup && batch.getLong(FIRST_AT) == seatOf(batch).calls.records()) {
      byte[] records = new byte[count * CallRecord.BYTES];
      batch.get(RECORDS_AT, records);
      seatOf(batch).calls.endWith(records);
    }
  }

  private Seat seatOf(ByteBuffer batch) throws Unreadable {
    Seat seat = seats.get(batch.getLong(GROUP_AT));
    if (seat == null) {
      throw damaged();
    }
    return seat;
  }

  private int countOf(ByteBuffer batch) throws Unreadable {
    long count = batch.getLong(COUNT_AT);
    require(count >= 0 && count <= MAX_RECORDS);
    return (int) count;
  }

  /** Moves on to the next block, and returns where this one's payload is. */
  private long skipPayload(int bytes) throws IOException {
    long at = position + BLOCK_HEADER_BYTES;
    if (at + bytes > channel.size()) {
      throw truncated();
    }
    position = at + bytes;
    return at;
  }

  private ByteBuffer checkedPayload(int bytes) throws IOException {
    require(bytes >= Integer.BYTES && bytes <= MAX_BATCH_BYTES);
    ByteBuffer payload = read(position + BLOCK_HEADER_BYTES, bytes);
    int checked = bytes - Integer.BYTES;
    require(payload.getInt(checked) == TraceFormat.checksum(payload, checked));
    position += BLOCK_HEADER_BYTES + bytes;
    return payload.limit(checked);
  }

  private ByteBuffer read(long at, int bytes) throws IOException {
    ByteBuffer into = TraceFormat.allocate(bytes);
    fill(into, at);
    return into.flip();
  }

  /** Fills a buffer from its start to its limit. */
  void fill(ByteBuffer into, long at) throws IOException {
    while (into.hasRemaining()) {
      if (channel.read(into, at + into.position()) < 0) {
        throw truncated();
      }
    }
  }

  private <T> T choose(T[] values, int ordinal) throws Unreadable {
    require(ordinal >= 0 && ordinal < values.length);
    return values[ordinal];
  }

  private void require(boolean sound) throws Unreadable {
    if (!sound) {
      throw damaged();
    }
  }

  private Unreadable damaged() {
    return new Unreadable("is damaged near byte " + position);
  }

  private Unreadable truncated() throws IOException {
    return new Unreadable("is truncated after " + channel.size() + " bytes");
  }

  /** Returns whether it holds every call that its rank began. */
  boolean isComplete() {
    return damage == null && state != State.STOPPED;
  }

  /** Returns the name of a call's algorithm, which is empty if it had none. */
  String algorithmOf(CallRecord call) {
    return call.algorithm < algorithms.size() ? algorithms.get(call.algorithm) : "";
  }

  String transportsOf(CallRecord call) {
    return switch (call.transports) {
      case 0 -> "";
      case CallRecord.SHARED_MEMORY -> "shm";
      case CallRecord.NETWORK -> origin.network();
      default -> "shm+" + origin.network();
    };
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
