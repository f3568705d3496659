package dev.tutti.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** How rank 0 consults two members on other hosts, whose words are its own sent back. */
class RemoteMembersTest implements RemoteMembers.Post {
  private static final int[] PEERS = {1, 2};

  private final Board board = new Board(Arena.ofAuto().allocate(Board.bytes(1), 64), 0, 1);
  private final RemoteMembers remote = new RemoteMembers(board, this, () -> {});
  private final Map<Integer, byte[]> questions = new HashMap<>();
  private Runnable onFirstQuestion = () -> {};

  @Override
  public void signal(int rank, byte[] payload) {
    if (questions.putIfAbsent(rank, payload) == null && questions.size() == 1) {
      onFirstQuestion.run();
    }
  }

  @Override
  public void sayFarewell(int rank, byte[] payload) {
    throw new AssertionError("rank 0 has not left");
  }

  @Override
  public int[] contacts() {
    return PEERS.clone();
  }

  @Test
  void aMemberThatSpokeJustBeforeItWasAskedIsStillWaitedFor() {
    onFirstQuestion = () -> remote.onSignal(2, questions.get(1));

    remote.consult(
        PEERS,
        rank -> {
          remote.onSignal(rank, questions.get(1));
          return false;
        },
        Long.MAX_VALUE);

    assertThat(remote.owesAnswer(1)).isFalse();
    assertThat(remote.owesAnswer(2)).isFalse();
  }

  @Test
  void anInterruptEndsTheWait() {
    AtomicInteger looks = new AtomicInteger();
    Thread.currentThread().interrupt();

    remote.consult(PEERS, _ -> looks.incrementAndGet() < 0, Long.MAX_VALUE);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(looks).hasValueLessThanOrEqualTo(PEERS.length);
  }
}
