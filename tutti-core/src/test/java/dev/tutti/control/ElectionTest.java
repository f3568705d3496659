package dev.tutti.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.control.Ballot.Phase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rank 0's part, where the simulator cannot go: it writes each ballot in one step. */
class ElectionTest implements Election.Builder<List<String>> {
  private static final long TIMEOUT_NANOS = 1000;

  private final Ballot[] ballots = new Ballot[3];
  private final List<Ballot> cast = new ArrayList<>();

  @Override
  public String offer(int[] survivors) {
    return "";
  }

  @Override
  public List<String> build(int[] survivors, List<String> offers) {
    return offers;
  }

  private Roster roster() {
    return StubRoster.of(
        ballots.length,
        (method, argument) ->
            switch (method) {
              case "fate" -> Roster.Fate.PRESENT;
              case "ballot" -> ballots[(int) argument];
              case "cast" -> cast.add((Ballot) argument);
              default -> throw new AssertionError(method);
            });
  }

  @Test
  void aRankThatIsChangingItsBallotAtTheDeadlineIsNotLeftOut() throws IOException {
    var election = new Election<>(roster(), 0, new int[0], this, TIMEOUT_NANOS);
    ballots[2] = new Ballot(Phase.PROPOSED, new BitSet(), new BitSet(), "");
    election.advance(0);

    ballots[2] = null;
    election.advance(TIMEOUT_NANOS);
    election.advance(TIMEOUT_NANOS + 1);

    assertThat(cast.getLast().excluded().stream()).containsExactly(1);
  }
}
