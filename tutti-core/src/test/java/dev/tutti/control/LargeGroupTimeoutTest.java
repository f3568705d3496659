package dev.tutti.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Were all ranks to ask all others as they time out together, every pair would connect. */
class LargeGroupTimeoutTest {
  private static final int RANKS = 128;
  private static final long TIMEOUT_NANOS = 1000;

  private final Board board = new Board(Arena.ofAuto().allocate(Board.bytes(1), 64), 0, 1);
  private int asked;

  @ParameterizedTest
  @CsvSource({"0, false, 128", "100, false, 128", "100, true, 0"})
  void aRankAsksAllOnlyIfNoVerdictHasCome(int rank, boolean verdictCame, int expected) {
    if (verdictCame) {
      board.post(Failure.mismatch("another rank's verdict"));
    }
    Stall stall = new Stall();
    stall.add(1, "receive");
    Watchdog watchdog = new Watchdog(board, roster(), rank, () -> {});
    long deadlineNanos = watchdog.deadlineFor(TIMEOUT_NANOS);
    assertThat(deadlineNanos > TIMEOUT_NANOS).isEqualTo(rank >= 8);
    watchdog.inspect(stall, deadlineNanos - 1, TIMEOUT_NANOS);
    assertThatThrownBy(() -> watchdog.inspect(stall, deadlineNanos, TIMEOUT_NANOS))
        .isInstanceOf(GroupFailed.class);
    assertThat(asked).isEqualTo(expected);
    assertThat(board.failure().kind())
        .isEqualTo(verdictCame ? Failure.Kind.MISMATCH : Failure.Kind.TIMEOUT);
  }

  private Roster roster() {
    return StubRoster.of(
        RANKS,
        (method, argument) ->
            switch (method) {
              case "log" -> board.ownLog();
              case "fate" -> Roster.Fate.PRESENT;
              case "consult" -> asked += ((int[]) argument).length;
              default -> null;
            });
  }
}
