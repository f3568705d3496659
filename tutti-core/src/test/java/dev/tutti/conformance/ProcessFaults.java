package dev.tutti.conformance;

import static dev.tutti.conformance.Ranks.assertBlame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.PeerFailedException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.os.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What real processes do when one is killed, stopped or leaves. A subclass runs it all over one way
 * of connecting ranks. No launcher clears up, and no answer is awaited for as long as the timeout.
 */
@Tag("long")
@EnabledOnOs(OS.LINUX)
public abstract class ProcessFaults {
  /** The promise is 1 s. This allows for a machine that is busy with other things. */
  private static final Duration NOTICE = Duration.ofSeconds(10);

  @TempDir private Path directory;
  private Ranks ranks;

  /** Returns the variables of every rank, such as {@code TUTTI_TRANSPORTS}. */
  protected abstract Map<String, String> settings();

  private void connect(int size) throws Exception {
    ranks = new Ranks(size, directory, settings());
    ranks.connect();
  }

  @AfterEach
  void endProcesses() {
    if (ranks != null) {
      ranks.close();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aKilledRankIsNamedAndTheRestGoOnAndItsReplacementJoins(int victim) throws Exception {
    connect(4);
    int[] rest = ranks.allBut(victim);
    assertThat(ranks.askAll("loop")).containsOnly("4");
    long killedAt = System.nanoTime();
    ranks.get(victim).kill();

    assertBlame(ranks.answers(rest), PeerFailedException.class, victim);
    Duration notice = Duration.ofNanos(System.nanoTime() - killedAt);
    System.out.println(settings() + ": all had named the dead after " + notice.toMillis() + " ms");
    assertThat(notice).isLessThan(NOTICE);
    assertThat(ranks.ask("shrink", rest)).containsOnly(victim == 0 ? "[1, 2, 3]" : "[0, 1, 2]");
    assertThat(ranks.ask("sum", rest)).containsOnly("3");

    ranks.start(victim);
    assertThat(ranks.ask("close", rest)).containsOnly("ok");
    ranks.connect();
  }

  @Test
  void pendingFuturesFail() throws Exception {
    connect(3);
    ranks.ask("start-futures", 0, 2);
    ranks.get(1).kill();

    for (String outcomes : ranks.ask("await-futures", 0, 2)) {
      assertBlame(List.of(outcomes.split(" \\| ")), PeerFailedException.class, 1, "died");
    }
  }

  @Test
  void survivorsThatLeaveOrDieAreNotBlamed() throws Exception {
    connect(4);
    ranks.get(3).kill();
    assertBlame(ranks.ask("sum", 0, 1), PeerFailedException.class, 3);
    assertThat(ranks.get(0).ask("close")).isEqualTo("ok");
    assertThat(ranks.get(0).exit()).isZero();
    ranks.get(1).kill();

    assertBlame(ranks.ask("sum", 2), PeerFailedException.class, 3);
  }

  @Test
  void anExitWithoutCloseIsNoCrash() throws Exception {
    connect(2);
    assertThat(ranks.get(0).exit()).isZero();

    assertBlame(ranks.ask("sum", 1), PeerFailedException.class, 0, "exited without closing");
  }

  @Test
  void callsThatNobodyAwaitsDoNotKeepTheJvmAlive() throws Exception {
    connect(2);
    ranks.ask("start-futures", 1);

    assertThat(ranks.get(1).exit()).isZero();
  }

  @Test
  void rankZeroMayLeaveWhileTheOthersWorkOn() throws Exception {
    connect(3);
    ranks.get(0).ask("close");
    assertThat(ranks.get(0).exit()).isZero();

    assertThat(ranks.ask("shrink", 1, 2)).containsOnly("[1, 2]");
    assertThat(ranks.ask("split", 1, 2)).containsOnly("ok");
    assertThat(ranks.ask("sum", 1, 2)).containsOnly("2");
    assertThat(ranks.ask("close", 1, 2)).containsOnly("ok");
  }

  /** Rank 0 has made its offer of memory by the time that it dies, and rank 2 comes late. */
  @Test
  void aDeathDuringShrinkLeavesThatRankOutToo() throws Exception {
    connect(4);
    ranks.get(3).kill();
    assertBlame(ranks.ask("sum", 0, 1, 2), PeerFailedException.class, 3);
    ranks.tell("shrink", 0, 1);
    Thread.sleep(300);
    ranks.get(0).kill();
    ranks.tell("shrink", 2);

    assertThat(ranks.answers(1, 2)).containsOnly("[1, 2]");
    assertThat(ranks.ask("sum", 1, 2)).containsOnly("2");
  }

  @Test
  void aStoppedRankIsWarnedOfAndTheJobGoesOnWhenItResumes() throws Exception {
    connect(3);
    ranks.get(1).signal("STOP");
    ranks.tell("sum 9000", 0, 1, 2);
    assertThat(ranks.get(0).awaitLog("goes on waiting"))
        .contains("for rank 1 (" + Host.name(), "allReduce");
    ranks.get(1).signal("CONT");

    assertThat(ranks.answers(0, 1, 2)).containsOnly("3");
  }

  @Test
  void aRankThatStaysStoppedIsNamedThenLeftOutAndFencedOff() throws Exception {
    connect(3);
    ranks.get(1).signal("STOP");
    String name = "rank 1 (" + Host.name() + ", pid " + ranks.get(1).pid();
    assertBlame(ranks.ask("sum 2000", 0, 2), TuttiTimeoutException.class, 1, name, "allReduce");
    assertThat(ranks.ask("shrink 1", 0, 2)).containsOnly("[0, 2]");
    ranks.get(1).signal("CONT");

    assertBlame(ranks.ask("shrink", 1), PeerFailedException.class, 1, "left out");
    assertThat(ranks.ask("sum", 0, 2)).containsOnly("2");
  }
}
