package dev.tutti.control;

import static java.util.Objects.requireNonNull;

import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.control.Roster.Fate;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's judge of whether its group has failed, and why. The first cause that any member finds
 * becomes every member's error.
 */
public final class Watchdog {
  /** Reading the process table allocates, so it waits for a stall that is no ordinary one. */
  private static final long DEATH_CHECK_NANOS = 200_000_000;

  /** Asking another host costs both a thread's wake-up, so it waits for a stall of some length. */
  private static final long INQUIRY_NANOS = 50_000_000;

  private static final long STUCK_NANOS = 1_000_000_000;
  private static final long LATEST_WARNING_NANOS = 30_000_000_000L;

  /** The longest wait for answers before an error, so that a brief pause does not distort it. */
  private static final long VERDICT_PATIENCE_NANOS = 2_000_000_000;

  /** Beyond this size, connecting to every member is only worth it for an error. */
  private static final int SMALL_GROUP = 64;

  /** Enough for a rank to ask all the others, and for its verdict to get round. */
  private static final long TURN_NANOS = 1_000_000_000;

  /** Each turn is for 2 to this power times as many ranks as the one before. */
  private static final int TURN_BITS = 3;

  private static final int CALLS_IN_A_REPORT = 4;
  private static final long POLL_NANOS = 200_000;

  private final Board board;
  private final Roster roster;
  private final int rank;
  private final Diagnosis diagnosis;
  private final Runnable onStuck;

  /** Ranks found gone at the last look. What they sent before going has been polled for since. */
  private final BitSet gone = new BitSet();

  /** How long the stall had lasted at the last look. */
  private long lookedAtNanos;

  private volatile @Nullable Failure failure;
  private @Nullable Throwable cause;
  private volatile boolean reported;

  /**
   * Makes one.
   *
   * @param onStuck run by the waiting thread, once in each wait that grows long
   */
  public Watchdog(Board board, Roster roster, int rank, Runnable onStuck) {
    this.onStuck = onStuck;
    this.board = board;
    this.roster = roster;
    this.rank = rank;
    this.diagnosis = new Diagnosis(roster, rank);
  }

  public boolean hasFailed() {
    return board.isAborted();
  }

  /** Throws {@link GroupFailed} if the group has failed. */
  public void check() {
    if (board.isAborted()) {
      throw new GroupFailed();
    }
  }

  /** Fails the group, unless it has failed already, over something that this rank threw. */
  public synchronized void blame(Throwable thrown) {
    if (!board.isAborted() && post(diagnosis.crash(thrown))) {
      cause = thrown;
    }
    roster.announceFailure();
    failure = board.failure();
  }

  /** Returns the exception for a failure that {@link #blame} has seen, to be thrown to the user. */
  public synchronized TuttiException report() {
    reported = true;
    TuttiException exception = requireNonNull(failure).toException();
    if (cause != null) {
      exception.initCause(cause);
    }
    return exception;
  }

  public boolean isReported() {
    return reported;
  }

  /** Fails the group over a message that does not fit the receive that it matched. */
  public GroupFailed mismatch(String message) {
    return fail(Failure.mismatch(message));
  }

  /**
   * Fails the group over a collective's message with the wrong tag.
   *
   * @param sentBytes the size of the peer's block, if its stamp was the right one
   */
  public GroupFailed wrongTag(int peer, Object call, long expectedBytes, long sentBytes) {
    roster.consult(new int[] {peer}, VERDICT_PATIENCE_NANOS);
    return fail(diagnosis.wrongTag(peer, call, expectedBytes, sentBytes));
  }

  /** Fails the group over a peer's memory that is out of reach. */
  public GroupFailed unreachable(int peer, String detail) {
    return fail(diagnosis.unreachable(peer, detail));
  }

  /** Looks for the reason behind a stall, and throws {@link GroupFailed} if it cannot end well. */
  public void inspect(Stall stall, long stalledNanos, long timeoutNanos) {
    BitSet needed = stall.needed;
    for (int peer = needed.nextSetBit(0); peer >= 0; peer = needed.nextSetBit(peer + 1)) {
      if (stalledNanos >= INQUIRY_NANOS) {
        roster.inquire(peer);
      }
      if (diagnosis.diverged(peer)) {
        throw fail(diagnosis.divergence(peer));
      }
      if (peer != rank && isGone(peer, stalledNanos)) {
        throw fail(diagnosis.departure(peer, stall));
      }
    }
    if (stall.anyone) {
      inspectAnyone(stall, stalledNanos);
    }
    long before = stalledNanos < lookedAtNanos ? 0 : lookedAtNanos;
    lookedAtNanos = stalledNanos;
    if (stalledNanos / DEATH_CHECK_NANOS > before / DEATH_CHECK_NANOS
        || stalledNanos >= deadlineFor(timeoutNanos)) {
      lookForDeaths();
    }
    if (stalledNanos >= deadlineFor(timeoutNanos)) {
      check();
      throw fail(timeout(stall, timeoutNanos));
    }
    if (before < STUCK_NANOS && stalledNanos >= STUCK_NANOS) {
      tryToTell(onStuck);
    }
    long warningNanos = Math.clamp(timeoutNanos / 3, STUCK_NANOS, LATEST_WARNING_NANOS);
    if (before < warningNanos && stalledNanos >= warningNanos) {
      warn(stall, stalledNanos, timeoutNanos);
    }
  }

  /**
   * Returns how long a stall lasts before this rank judges it. Naming the absent takes a connection
   * to every member, and all that wait time out together. So in a large group the first few ranks
   * try first, and their verdict usually spares the rest.
   */
  public long deadlineFor(long timeoutNanos) {
    if (roster.size() <= SMALL_GROUP || timeoutNanos == Long.MAX_VALUE) {
      return timeoutNanos;
    }
    int turn = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(rank | 1)) / TURN_BITS;
    return timeoutNanos + turn * Math.min(TURN_NANOS, timeoutNanos / 8);
  }

  /** Any death fails the group, since the rank that is waited for may not be looking. */
  private void lookForDeaths() {
    for (int peer = 0; peer < roster.size(); peer++) {
      if (peer != rank && roster.fate(peer, true) == Fate.DIED) {
        throw fail(diagnosis.death(peer));
      }
    }
  }

  /** Fails the group, from any thread, over a member that has died. */
  public void noteDeath(int peer) {
    post(diagnosis.death(peer));
  }

  private void warn(Stall stall, long stalledNanos, long timeoutNanos) {
    // A receive from any rank may rightly wait long, and has nobody to name.
    if (stall.namesAnyRank()) {
      int[] asked =
          IntStream.range(0, roster.size())
              .filter(
                  peer ->
                      roster.size() <= SMALL_GROUP || roster.isInTouch(peer) || stall.awaits(peer))
              .toArray();
      roster.consult(asked, Roster.REPORT_PATIENCE_NANOS);
      String advice = "It goes on waiting, for %d ms in all.".formatted(timeoutNanos / 1_000_000);
      String warning = diagnosis.absence(stall, stalledNanos, asked, advice).message();
      tryToTell(() -> System.getLogger("dev.tutti").log(System.Logger.Level.WARNING, warning));
    }
  }

  /** JMX and logging open files as they start, which a process at its limit cannot. */
  private static void tryToTell(Runnable news) {
    try {
      news.run();
    } catch (RuntimeException | LinkageError _) {
      // The wait may yet end well, so this must not fail it.
    }
  }

  private Failure timeout(Stall stall, long timeoutNanos) {
    int[] everyone = IntStream.range(0, roster.size()).toArray();
    roster.consult(
        everyone,
        Math.clamp(timeoutNanos / 2, Roster.REPORT_PATIENCE_NANOS, VERDICT_PATIENCE_NANOS));
    String advice = "Find what holds them up, or allow longer with TUTTI_TIMEOUT or withTimeout.";
    return diagnosis.absence(stall, timeoutNanos, everyone, advice);
  }

  /** As {@link Communicator#flightRecord}. */
  public String flightRecord() {
    return new FlightRecord(roster).ofAll();
  }

  /** A receive from any rank needs one peer that is still there, and none that died. */
  private void inspectAnyone(Stall stall, long stalledNanos) {
    int left = roster.size() - 1;
    for (int peer = 0; peer < roster.size(); peer++) {
      if (peer != rank && isGone(peer, stalledNanos)) {
        if (roster.fate(peer, true) == Fate.DIED || roster.size() == 2) {
          throw fail(diagnosis.departure(peer, stall));
        }
        if (--left == 0) {
          throw fail(diagnosis.desertion(peer, stall));
        }
      }
    }
  }

  private boolean isGone(int peer, long stalledNanos) {
    if (gone.get(peer)) {
      return true;
    }
    if (roster.fate(peer, stalledNanos >= DEATH_CHECK_NANOS) != Fate.PRESENT) {
      gone.set(peer);
    }
    return false;
  }

  /**
   * Announces that this rank has left, and checks that the others made the same calls. Waits at
   * most {@code graceNanos} for those that have yet to make its last one.
   *
   * @throws GroupFailed if they did not
   */
  public void leave(long graceNanos) {
    CallLog own = roster.log(rank);
    own.markClosed();
    boolean asksAll = !own.endsInAgreement() && roster.size() <= SMALL_GROUP && !board.isAborted();
    int[] peers =
        IntStream.range(0, roster.size())
            .filter(peer -> asksAll || roster.isInTouch(peer))
            .toArray();
    roster.announceLeaving();
    Arrays.stream(peers).forEach(roster::inquire);
    long start = System.nanoTime();
    for (int peer : peers) {
      while (roster.log(peer).calls() < own.calls() && mayWait(peer, start, graceNanos)) {
        roster.inquire(peer);
        LockSupport.parkNanos(POLL_NANOS);
      }
      if (!board.isAborted()) {
        checkLastCalls(peer);
      }
    }
    if (board.isAborted() && board.failure().kind() == Failure.Kind.MISMATCH) {
      throw new GroupFailed();
    }
  }

  private boolean mayWait(int peer, long start, long graceNanos) {
    return System.nanoTime() - start < graceNanos
        && !board.isAborted()
        && !diagnosis.diverged(peer)
        && !Thread.currentThread().isInterrupted()
        && roster.fate(peer, true) == Fate.PRESENT;
  }

  private void checkLastCalls(int peer) {
    if (diagnosis.diverged(peer)) {
      throw fail(diagnosis.divergence(peer));
    }
    CallLog log = roster.log(peer);
    if (log.isClosed() && log.calls() < roster.log(rank).calls()) {
      throw fail(diagnosis.unansweredCall(peer));
    }
  }

  private GroupFailed fail(Failure found) {
    post(found);
    return new GroupFailed();
  }

  private boolean post(Failure found) {
    FlightRecord record = new FlightRecord(roster);
    Failure report = found.followedBy(record.of(rank, CALLS_IN_A_REPORT));
    if (!found.ranks().isEmpty() && found.ranks().getFirst() != rank) {
      report = report.followedBy(record.of(found.ranks().getFirst(), CALLS_IN_A_REPORT));
    }
    boolean first = board.post(report);
    roster.announceFailure();
    return first;
  }
}
