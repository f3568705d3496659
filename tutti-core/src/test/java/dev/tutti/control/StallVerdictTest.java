package dev.tutti.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

/** What rank 0 makes of a stall once both its peers have closed. */
class StallVerdictTest {
  private static final int RANKS = 3;
  private static final long TIMEOUT_NANOS = 1000;

  private final Board board = new Board(Arena.ofAuto().allocate(Board.bytes(RANKS), 64), 0, RANKS);
  private final Watchdog watchdog = new Watchdog(board, roster(), 0, () -> {});
  private final Stall stall = new Stall();

  private Roster roster() {
    return StubRoster.of(
        RANKS,
        (method, argument) ->
            switch (method) {
              case "log" -> board.log((int) argument);
              case "fate" -> Roster.Fate.CLOSED;
              default -> null;
            });
  }

  private TuttiException verdictAfter(long stalledNanos) {
    assertThatThrownBy(() -> watchdog.inspect(stall, stalledNanos, TIMEOUT_NANOS))
        .isInstanceOf(GroupFailed.class);
    watchdog.blame(new GroupFailed());
    return watchdog.report();
  }

  @Test
  void aPeerMayCloseWhileBytesAreStillOnTheirWayToIt() {
    stall.addReader(2);
    watchdog.inspect(stall, 1, TIMEOUT_NANOS);
    watchdog.inspect(stall, 2, TIMEOUT_NANOS);
    assertThat(verdictAfter(TIMEOUT_NANOS))
        .isInstanceOfSatisfying(
            TuttiTimeoutException.class,
            timeout -> assertThat(timeout.absentRanks()).containsExactly(2));
  }

  @Test
  void aReceiveFromAnyRankAccusesNoRankInParticular() {
    stall.add(Communicator.ANY_RANK, "receive");
    watchdog.inspect(stall, 1, TIMEOUT_NANOS);
    assertThat(verdictAfter(2)).hasMessageStartingWith("Every other rank closed");
  }
}
