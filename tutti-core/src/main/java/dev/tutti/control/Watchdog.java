package dev.tutti.control;

import static java.util.Objects.requireNonNull;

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

  private static final long LEAVING_POLL_NANOS = 200_000;

  private final Board board;
  private final Roster roster;
  private final int rank;
  private final Diagnosis diagnosis;

  /** Ranks found gone at the last look. What they sent before going has been polled for since. */
  private final BitSet gone = new BitSet();

  private volatile @Nullable Failure failure;
  private @Nullable Throwable cause;
  private volatile boolean reported;

  public Watchdog(Board board, Roster roster, int rank) {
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
    roster.consult(peer);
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
    if (stalledNanos >= timeoutNanos) {
      roster.consult(IntStream.range(0, roster.size()).toArray());
      throw fail(diagnosis.timeout(stall, timeoutNanos));
    }
  }

  /** A receive from any rank needs one peer that is still there, and none that died. */
  private void inspectAnyone(Stall stall, long stalledNanos) {
    int left = roster.size() - 1;
    for (int peer = 0; peer < roster.size(); peer++) {
      if (peer != rank
          && isGone(peer, stalledNanos)
          && (--left == 0 || roster.fate(peer, true) == Fate.DIED)) {
        throw fail(diagnosis.departure(peer, stall));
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
   * Announces that this rank has left, and checks that those it is in touch with made the same
   * calls. Waits at most {@code graceNanos} for those that have yet to make its last one.
   *
   * @throws GroupFailed if they did not
   */
  public void leave(long graceNanos) {
    CallLog own = roster.log(rank);
    own.markClosed();
    roster.announceLeaving();
    int[] peers = IntStream.range(0, roster.size()).filter(roster::isInTouch).toArray();
    Arrays.stream(peers).forEach(roster::inquire);
    long start = System.nanoTime();
    for (int peer : peers) {
      while (roster.log(peer).calls() < own.calls() && mayWait(peer, start, graceNanos)) {
        roster.inquire(peer);
        LockSupport.parkNanos(LEAVING_POLL_NANOS);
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
    boolean first = board.post(found);
    roster.announceFailure();
    return first;
  }
}
