package dev.tutti.control;

import static java.util.Objects.requireNonNull;

import dev.tutti.PeerFailedException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.control.Ballot.Phase;
import dev.tutti.control.Roster.Fate;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in agreeing on the survivors of a failed group, while more may die.
 *
 * <p>Each rank publishes whom it excludes, and adds whatever any rank that it does not exclude has
 * excluded, so the sets only grow. When all the rest propose the same set it builds their group,
 * and when all have built it, it decides. A rank that has moved on to a larger set still follows
 * another's decision, unless it has excluded that rank. No rank publishes after deciding, so two
 * that decide differently have one excluded by the other. A majority keeps both from going on.
 *
 * @param <G> a group
 */
public final class Election<G> {
  /** Makes the groups that are voted on. */
  public interface Builder<G> {
    /** Returns this rank's contribution to a group. */
    String offer(int[] survivors) throws IOException;

    G build(int[] survivors, List<String> offers) throws IOException;
  }

  private final Roster roster;
  private final int rank;
  private final Builder<G> builder;
  private final long timeoutNanos;
  private final Map<BitSet, G> built = new HashMap<>();

  /** Each member's last whole ballot, since one that is just being changed cannot be read. */
  private final Map<Integer, Ballot> lastRead = new HashMap<>();

  private final BitSet gone = new BitSet();
  private final BitSet excluded = new BitSet();
  private @Nullable Ballot own;
  private @Nullable IOException buildFailure;
  private long sinceNanos;

  public Election(
      Roster roster, int rank, int[] alsoExcluded, Builder<G> builder, long timeoutNanos) {
    this.roster = roster;
    this.rank = rank;
    this.builder = builder;
    this.timeoutNanos = timeoutNanos;
    Arrays.stream(alsoExcluded).forEach(excluded::set);
  }

  /**
   * Takes a step, and returns the group once it is decided. Ranks that take no part for a whole
   * timeout are excluded.
   *
   * @throws TuttiException if this rank is excluded, or the rest are too few
   */
  public @Nullable G advance(long nowNanos) throws IOException {
    Map<Integer, Ballot> ballots = new HashMap<>();
    BitSet decision = readBallots(ballots);
    if (decision != null) {
      return decide(decision);
    }
    Ballot last = own;
    if (last == null || !last.excluded().equals(excluded) || !last.gone().equals(gone)) {
      boolean same = last != null && last.excluded().equals(excluded);
      cast(
          same ? requireNonNull(last).phase() : Phase.PROPOSED,
          same ? requireNonNull(last).offer() : builder.offer(survivors()),
          nowNanos);
    }
    Ballot current = requireNonNull(own);
    ballots.put(rank, current);
    int[] behind =
        Arrays.stream(survivors())
            .filter(peer -> !hasReached(ballots.get(peer), current.phase()))
            .toArray();
    if (behind.length == 0 && current.phase() == Phase.READY) {
      return decide(current.excluded());
    }
    if (behind.length == 0 && build(ballots)) {
      cast(Phase.READY, current.offer(), nowNanos);
    } else if (nowNanos - sinceNanos >= timeoutNanos) {
      giveUpOn(behind);
    }
    return null;
  }

  /** Learns from the others, and returns the exclusions that one has decided on, if any. */
  private @Nullable BitSet readBallots(Map<Integer, Ballot> ballots) {
    BitSet ignored = (BitSet) excluded.clone();
    for (int peer = 0; peer < roster.size(); peer++) {
      // A rank decides before it closes, so in this order its leaving cannot hide its decision.
      Fate fate = peer == rank || gone.get(peer) ? Fate.PRESENT : roster.fate(peer, true);
      Ballot ballot = peer == rank ? null : ballotOf(peer);
      boolean decided = ballot != null && ballot.phase() == Phase.DECIDED;
      if (ballot != null && (decided || !ignored.get(peer)) && ballot.excluded().get(rank)) {
        throw new PeerFailedException(
            "%s is left out: %s goes on without it. Exit, or join a new job."
                .formatted(roster.name(rank), roster.name(peer)),
            rank);
      }
      if (ballot != null && !ignored.get(peer)) {
        if (decided) {
          return ballot.excluded();
        }
        ballots.put(peer, ballot);
        excluded.or(ballot.excluded());
        gone.or(ballot.gone());
      }
      if (fate != Fate.PRESENT) {
        excluded.set(peer);
        gone.set(peer, gone.get(peer) || (fate != Fate.UNREACHABLE && !decided));
      }
    }
    return null;
  }

  private @Nullable Ballot ballotOf(int peer) {
    Ballot ballot = roster.ballot(peer);
    if (ballot != null) {
      lastRead.put(peer, ballot);
    }
    return lastRead.get(peer);
  }

  private boolean hasReached(@Nullable Ballot ballot, Phase phase) {
    return ballot != null
        && ballot.excluded().equals(excluded)
        && ballot.phase().compareTo(phase) >= 0;
  }

  private int[] survivors() {
    return IntStream.range(0, roster.size()).filter(peer -> !excluded.get(peer)).toArray();
  }

  private void cast(Phase phase, String offer, long nowNanos) {
    own = new Ballot(phase, (BitSet) excluded.clone(), (BitSet) gone.clone(), offer);
    roster.cast(own);
    sinceNanos = nowNanos;
  }

  /** Failing to build is no error yet: the rank whose offer it needed may have just died. */
  private boolean build(Map<Integer, Ballot> ballots) {
    int[] survivors = survivors();
    checkMajority(survivors.length);
    try {
      List<String> offers =
          Arrays.stream(survivors)
              .mapToObj(peer -> requireNonNull(ballots.get(peer)).offer())
              .toList();
      built.put((BitSet) excluded.clone(), builder.build(survivors, offers));
      return true;
    } catch (IOException e) {
      buildFailure = e;
      return false;
    }
  }

  private void checkMajority(int survivors) {
    int[] doubtful = excluded.stream().filter(peer -> !gone.get(peer)).toArray();
    if (doubtful.length > 0 && 2 * survivors <= roster.size()) {
      throw new TuttiTimeoutException(
          "%s cannot shrink: the %d ranks left are no majority of %d, and ranks %s may be going on without them. Restart the job, or end those processes first."
              .formatted(roster.name(rank), survivors, roster.size(), Arrays.toString(doubtful)),
          doubtful);
    }
  }

  private void giveUpOn(int[] behind) throws IOException {
    if (behind.length == 0) {
      throw requireNonNull(buildFailure);
    }
    Arrays.stream(behind).forEach(excluded::set);
  }

  private G decide(BitSet decision) {
    roster.cast(new Ballot(Phase.DECIDED, decision, new BitSet(), ""));
    return requireNonNull(built.get(decision));
  }
}
