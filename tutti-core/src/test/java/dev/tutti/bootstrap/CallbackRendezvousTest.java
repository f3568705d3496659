package dev.tutti.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CallbackRendezvousTest {
  @Test
  void formsAJobWhateverTheEnvironmentSays() {
    ThreadMeeting meeting = new ThreadMeeting(3, Duration.ofMinutes(1));
    Tutti.runThreads(
        3,
        outer -> {
          int rank = 2 - outer.rank();
          Tutti.Builder builder = Tutti.builder().set("WORLD_SIZE", 7);
          try (Communicator comm =
              builder.bootstrap(rank, 3, meeting.seat(rank)::allGather).connect()) {
            assertThat(comm.rank()).isEqualTo(rank);
            assertThat(comm.allReduce(rank + 1L, ReduceOp.SUM)).isEqualTo(6);
          }
        });
  }

  @Test
  void refusesAWrongRankOrAWrongAnswer() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tutti.builder().bootstrap(2, 2, List::of))
        .withMessageContaining("rank is 2");
    List<Tutti.AllGather> wrong = List.of(List::of, own -> List.of(new byte[1], own), _ -> null);
    for (Tutti.AllGather callback : wrong) {
      assertThatIllegalArgumentException()
          .isThrownBy(Tutti.builder().bootstrap(0, 2, callback)::connect)
          .withMessageContaining("in order of rank");
    }
  }

  @Test
  void keepsTheCallbacksFailureAsTheCause() {
    IOException failure = new IOException("no driver");
    Tutti.AllGather callback =
        _ -> {
          throw failure;
        };

    assertThatThrownBy(Tutti.builder().bootstrap(0, 2, callback)::connect)
        .isInstanceOf(TuttiException.class)
        .hasCause(failure);
  }
}
