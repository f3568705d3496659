package dev.tutti.control;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Words a failure as one rank finds it: who, in which call, and what to do. */
record Diagnosis(Roster roster, int rank) {
  private static final int MAX_RANKS_NAMED = 6;
  private static final String SAME_CALLS =
      "Every rank must make the same collective calls in the same order, with the same type, count, operator and root.";

  /** Returns whether a peer's calls are known to differ from this rank's. */
  boolean diverged(int peer) {
    CallLog own = roster.log(rank);
    CallLog other = roster.log(peer);
    return own.differsAt(Math.min(own.calls(), other.calls()), other);
  }

  Failure divergence(int peer) {
    CallLog own = roster.log(rank);
    CallLog other = roster.log(peer);
    long call = Math.min(own.calls(), other.calls());
    while (own.differsAt(call - 1, other)) {
      call--;
    }
    int low = Math.min(rank, peer);
    int high = Math.max(rank, peer);
    String first = roster.log(low).describe(call);
    String second = roster.log(high).describe(call);
    String hint = "";
    if (first.equals(second)) {
      boolean isFirstDifference = call == 1 || (own.holds(call - 1) && other.holds(call - 1));
      hint =
          isFirstDifference
              ? " Their counts, or their operators' definitions, differ."
              : " They differed in an earlier call.";
    }
    return Failure.mismatch(
        "The ranks disagree on call %d: %s called %s, but %s called %s.%s %s"
            .formatted(call, roster.name(low), first, roster.name(high), second, hint, SAME_CALLS));
  }

  Failure wrongTag(int peer, Object call, long expectedBytes, long sentBytes) {
    if (diverged(peer)) {
      return divergence(peer);
    }
    // With different stamps, the difference of two tags is as good as random.
    if (sentBytes >>> 48 == 0) {
      return Failure.mismatch(
          "In %s, %s sent a block of %d bytes where %s expected %d. The counts that two ranks give for a block must be equal."
              .formatted(call, roster.name(peer), sentBytes, roster.name(rank), expectedBytes));
    }
    return Failure.mismatch(
        "In %s, %s got a message of another call from %s, %s. %s"
            .formatted(call, roster.name(rank), roster.name(peer), lastCall(peer), SAME_CALLS));
  }

  Failure unansweredCall(int peer) {
    long call = roster.log(peer).calls() + 1;
    return Failure.mismatch(
        "The ranks disagree on call %d: %s called %s, but %s closed the communicator. %s"
            .formatted(
                call,
                roster.name(rank),
                roster.log(rank).describe(call),
                roster.name(peer),
                SAME_CALLS));
  }

  Failure departure(int peer, Stall stall) {
    String fate =
        switch (roster.fate(peer, true)) {
          case CLOSED ->
              "%s, %s, closed the communicator while %s waited for it in %s. Look for an exception or an early return on that rank.";
          case EXITED ->
              "%s, %s, exited without closing the communicator while %s waited for it in %s. Look for an exception or a signal on that rank.";
          case UNREACHABLE ->
              "%s, %s, was out of reach while %s waited for it in %s. It has closed the communicator or died, or the network does not get through.";
          case DIED, PRESENT ->
              "%s, %s, died while %s waited for it in %s. Look at that rank's output, and for a kill by the system.";
        };
    return Failure.of(
        peer, fate.formatted(roster.name(peer), lastCall(peer), roster.name(rank), stall.activity));
  }

  /** Nobody can tell which rank was meant to send, so the one that is named stands for all. */
  Failure desertion(int anyPeer, Stall stall) {
    return Failure.of(
        anyPeer,
        "Every other rank closed the communicator or exited while %s waited in %s. Look for an exception or an early return on the rank that should have sent."
            .formatted(roster.name(rank), stall.activity));
  }

  Failure death(int peer) {
    return Failure.of(
        peer,
        "%s, %s, died. Look at that rank's output, and for a kill by the system. The others can go on with shrink()."
            .formatted(roster.name(peer), lastCall(peer)));
  }

  Failure unreachable(int peer, String detail) {
    return Failure.of(
        peer,
        "%s lent memory that %s then could not reach (%s). That rank died, or freed the memory during the call."
            .formatted(roster.name(peer), roster.name(rank), detail));
  }

  Failure crash(Throwable thrown) {
    return Failure.of(
        rank, "%s, %s, failed: %s".formatted(roster.name(rank), lastCall(rank), thrown));
  }

  /**
   * Names the ranks that a stall is owed to.
   *
   * @param known the ranks whose logs are fresh
   */
  Failure absence(Stall stall, long waitedNanos, int[] known, String advice) {
    List<Integer> absent = absent(stall, known);
    String names =
        absent.stream()
            .limit(MAX_RANKS_NAMED)
            .map(peer -> roster.name(peer) + ", " + lastCall(peer))
            .collect(Collectors.joining("; "));
    String more =
        absent.size() > MAX_RANKS_NAMED
            ? "; and " + (absent.size() - MAX_RANKS_NAMED) + " more"
            : "";
    return new Failure(
        Failure.Kind.TIMEOUT,
        "%s waited %d ms in %s%s%s. %s"
            .formatted(
                roster.name(rank),
                waitedNanos / 1_000_000,
                stall.activity,
                absent.isEmpty() ? "" : " for " + names,
                more,
                advice),
        absent);
  }

  /**
   * The ranks that have not reached this rank's call or are not running are to blame, if there are
   * any. Its neighbours in the algorithm may only be waiting too.
   */
  private List<Integer> absent(Stall stall, int[] known) {
    if (stall.activity instanceof CallLog.Entry waiting) {
      List<Integer> behind =
          Arrays.stream(known)
              .filter(peer -> roster.log(peer).calls() < waiting.number() || roster.isSilent(peer))
              .boxed()
              .toList();
      if (!behind.isEmpty()) {
        return behind;
      }
    }
    return IntStream.range(0, roster.size())
        .filter(peer -> stall.awaits(peer) || (stall.anyone && peer != rank))
        .boxed()
        .toList();
  }

  private String lastCall(int peer) {
    CallLog log = roster.log(peer);
    long call = log.calls();
    return call == 0
        ? "with no collective call on record"
        : "whose last collective was " + log.new Entry(call);
  }
}
