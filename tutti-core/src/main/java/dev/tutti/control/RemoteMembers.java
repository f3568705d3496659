package dev.tutti.control;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a rank knows of the members on other hosts, who cannot read its {@link Board}. Ranks swap
 * copies of their logs when one of them asks. A failure floods along the connections that exist.
 */
public final class RemoteMembers {
  /** How its few bytes travel. */
  public interface Post {
    void signal(int rank, byte[] payload);

    void sayFarewell(int rank, byte[] payload);

    /** Returns the members that are connected or soon will be. Together they reach every host. */
    int[] contacts();
  }

  private static final byte QUESTION = 0;
  private static final byte ANSWER = 1;
  private static final byte FAILURE = 2;
  private static final byte BALLOT = 3;
  private static final long INQUIRY_INTERVAL_NANOS = 50_000_000;
  private static final long POLL_NANOS = 500_000;

  /** A longer poll means that this rank was paused, and could not have read an answer. */
  private static final long LONGEST_POLL_NANOS = 100_000_000;

  /** What was last heard from a member, and when. */
  private record News(CallLog log, boolean left, long atNanos) {}

  private final Board board;
  private final Post post;
  private final Runnable wakeNeighbours;
  private final News none = new News(CallLog.empty(), false, System.nanoTime());
  private final Map<Integer, News> news = new ConcurrentHashMap<>();
  private final Map<Integer, Long> askedAtNanos = new ConcurrentHashMap<>();
  private final Map<Integer, Ballot> ballots = new ConcurrentHashMap<>();
  private final AtomicBoolean flooded = new AtomicBoolean();

  public RemoteMembers(Board board, Post post, Runnable wakeNeighbours) {
    this.board = board;
    this.post = post;
    this.wakeNeighbours = wakeNeighbours;
  }

  public CallLog log(int rank) {
    return news.getOrDefault(rank, none).log();
  }

  /**
   * Returns whether a member has left. Its log is closed too, unless it left before it was asked.
   */
  public boolean hasLeft(int rank) {
    return news.getOrDefault(rank, none).left();
  }

  public void inquire(int rank) {
    Long askedAt = askedAtNanos.get(rank);
    boolean due =
        askedAt == null
            || (heardSince(rank, askedAt) && System.nanoTime() - askedAt >= INQUIRY_INTERVAL_NANOS);
    if (due && !hasLeft(rank)) {
      ask(rank);
    }
  }

  public boolean owesAnswer(int rank) {
    Long askedAt = askedAtNanos.get(rank);
    return askedAt != null && !heardSince(rank, askedAt) && !hasLeft(rank);
  }

  private void ask(int rank) {
    askedAtNanos.put(rank, System.nanoTime());
    post.signal(rank, withOwnLog(QUESTION));
  }

  private boolean heardSince(int rank, long nanos) {
    return news.getOrDefault(rank, none).atNanos() - nanos >= 0;
  }

  /** Asks members, and waits so long in all for those that may still answer. */
  public void consult(int[] ranks, IntPredicate lost, long patienceNanos) {
    long waitedNanos = 0;
    Arrays.stream(ranks).filter(rank -> !hasLeft(rank)).forEach(this::ask);
    for (int rank : ranks) {
      while (owesAnswer(rank)
          && !lost.test(rank)
          && !board.isAborted()
          && !Thread.currentThread().isInterrupted()
          && waitedNanos < patienceNanos) {
        long start = System.nanoTime();
        LockSupport.parkNanos(POLL_NANOS);
        waitedNanos += Math.min(System.nanoTime() - start, LONGEST_POLL_NANOS);
      }
    }
  }

  public @Nullable Ballot ballot(int rank) {
    return ballots.get(rank);
  }

  public void cast(Ballot ballot, int[] ranks) {
    byte[] signal = prefixed(BALLOT, ballot.encode());
    for (int rank : ranks) {
      post.signal(rank, signal);
    }
  }

  public void announceFailure() {
    if (flooded.compareAndSet(false, true)) {
      byte[] failure = failure();
      for (int rank : post.contacts()) {
        post.signal(rank, failure);
      }
    }
  }

  /** A failure goes first, so that nobody blames this rank for leaving. */
  public void announceLeaving() {
    byte[] log = board.ownLog().copy();
    for (int rank : post.contacts()) {
      // The flood has missed any contact that was made since.
      if (board.isAborted()) {
        post.signal(rank, failure());
      }
      post.sayFarewell(rank, log);
    }
  }

  public void onSignal(int rank, byte[] payload) {
    ByteBuffer body = ByteBuffer.wrap(payload);
    byte kind = body.get();
    if (kind == BALLOT) {
      ballots.put(rank, Ballot.decode(body));
      return;
    }
    if (kind == FAILURE) {
      board.post(Failure.read(body));
      announceFailure();
      wakeNeighbours.run();
      return;
    }
    if (!hasLeft(rank)) {
      news.put(rank, new News(CallLog.read(body, false), false, System.nanoTime()));
    }
    if (kind == QUESTION) {
      answer(rank);
    }
  }

  private void answer(int rank) {
    if (board.isAborted()) {
      post.signal(rank, failure());
    }
    if (board.ownLog().isClosed()) {
      post.sayFarewell(rank, board.ownLog().copy());
    } else {
      post.signal(rank, withOwnLog(ANSWER));
    }
  }

  public void onFarewell(int rank, byte[] payload) {
    CallLog log = payload.length == 0 ? log(rank) : CallLog.read(ByteBuffer.wrap(payload), true);
    news.put(rank, new News(log, true, System.nanoTime()));
    wakeNeighbours.run();
  }

  private byte[] withOwnLog(byte kind) {
    return prefixed(kind, board.ownLog().copy());
  }

  private static byte[] prefixed(byte kind, byte[] body) {
    return ByteBuffer.allocate(1 + body.length).put(kind).put(body).array();
  }

  private byte[] failure() {
    ByteBuffer body = ByteBuffer.allocate(1 + Failure.MAX_BYTES).put(FAILURE);
    board.failure().write(body);
    return Arrays.copyOf(body.array(), body.position());
  }
}
