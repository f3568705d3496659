package dev.tutti.cuda;

import static dev.tutti.DataType.FLOAT32;
import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.Span;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wrong calls and lost ranks give the usual errors, and the rest can go on. */
@Tag("long")
@ExtendWith(Audit.class)
@ParameterizedClass
@MethodSource("dev.tutti.cuda.Job#ofSeveralRanks")
class FailuresTest {
  @Parameter Job job;

  /** A rank that only sends may learn of a mismatch in its next call. */
  private void assertMismatch(boolean settled, Job.Body wrong, String... texts) {
    CyclicBarrier ready = new CyclicBarrier(job.ranks());
    job.run(
        (comm, site) -> {
          if (settled) {
            comm.allReduce(site.ints(1), SUM);
          }
          ready.await();
          assertThatThrownBy(
                  () -> {
                    wrong.run(comm, site);
                    comm.barrier();
                  })
              .isInstanceOf(MismatchException.class)
              .hasMessageContainingAll(texts);
          try (Communicator again = comm.shrink()) {
            assertSums(again, site);
          }
        });
  }

  private static void assertSums(Communicator comm, Site site) {
    Span one = site.ints(1);
    comm.allReduce(one, SUM);
    assertThat(site.read(one)).containsExactly(comm.size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void hostAgainstDeviceMemory(boolean settled) {
    assertMismatch(
        settled,
        (comm, site) -> comm.allReduce(comm.rank() == 1 ? Span.of(new int[1]) : site.ints(1), SUM),
        "allReduce",
        "on device memory");
  }

  @Test
  void differentCounts() {
    assertMismatch(
        true,
        (comm, site) -> comm.allReduce(site.zeros(comm.rank() == 1 ? 9 : 8), SUM),
        "INT32[9]",
        "INT32[8]");
  }

  @Test
  void anEmptyCallAgainstAFullOne() {
    assertMismatch(
        true,
        (comm, site) -> comm.allReduce(site.zeros(comm.rank() == 1 ? 0 : 8), SUM),
        "INT32[0]",
        "INT32[8]");
  }

  @Test
  void differentRoots() {
    assertMismatch(
        true, (comm, site) -> comm.broadcast(site.zeros(8), comm.rank() % 2), "root 0", "root 1");
  }

  @Test
  void aBlockOfAnotherSizeThanItsReceiverExpects() {
    assertMismatch(
        true,
        (comm, site) -> {
          long[] counts = new long[job.ranks()];
          Arrays.fill(counts, 2);
          comm.gatherV(
              site.zeros(comm.rank() == 1 ? 3 : 2), site.zeros(2 * job.ranks()), counts, 0);
        },
        "gatherV");
  }

  @ParameterizedTest
  @CsvSource({
    "host,device,Rank 0 sent host memory",
    "device,host,Rank 0 sent device memory",
    "device,short,room for all of it",
    "device,floats,the message's type"
  })
  void aMessageThatDoesNotFitItsReceive(String sent, String received, String text) {
    assertMismatch(
        false,
        (comm, site) -> {
          Span span =
              switch (comm.rank() == 0 ? sent : received) {
                case "host" -> Span.of(new int[4]);
                case "short" -> site.zeros(3);
                case "floats" -> site.zeros(4).as(FLOAT32);
                default -> site.zeros(4);
              };
          if (comm.rank() == 0) {
            comm.send(span, 1, 5);
          } else if (comm.rank() == 1) {
            comm.receive(span, 0, 5);
          }
        },
        text);
  }

  @Test
  void survivorsShrinkAndGoOn() {
    CyclicBarrier settled = new CyclicBarrier(job.ranks());
    job.run(
        (comm, site) -> {
          assertSums(comm, site);
          settled.await();
          if (comm.rank() == 0) {
            comm.close();
            return;
          }
          assertThatThrownBy(() -> assertSums(comm, site))
              .isInstanceOfSatisfying(
                  PeerFailedException.class, e -> assertThat(e.rank()).isZero());
          try (Communicator rest = comm.shrink()) {
            assertThat(rest.size()).isEqualTo(job.ranks() - 1);
            assertSums(rest, site);
          }
        });
  }
}
