package dev.tutti.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkedJobsTest {
  private static Tutti.Builder overTcp() {
    return Tutti.builder().timeout(Suite.PATIENCE).set("TUTTI_TRANSPORTS", "tcp");
  }

  private static float term(int rank, int index) {
    return (float)
        Math.scalb(new SplittableRandom(rank * 1_000_003L + index).nextGaussian(), rank % 5 * 3);
  }

  @ParameterizedTest
  @CsvSource({"shm, 1", "tcp, 1", "'shm,tcp', 2", "'shm,tcp', 3"})
  void reproducibleSumsAreThoseOfALoopOverTheRanks(String transports, String hosts) {
    int ranks = 7;
    Tutti.builder()
        .set("TUTTI_REPRODUCIBLE", "on")
        .set("TUTTI_TRANSPORTS", transports)
        .set("TUTTI_SIMULATED_HOSTS", hosts)
        .runThreads(
            ranks,
            comm -> {
              for (int count : new int[] {7, 210, 70_000}) {
                float[] own = new float[count];
                float[] expected = new float[count];
                for (int i = 0; i < count; i++) {
                  own[i] = term(comm.rank(), i);
                  for (int rank = 0; rank < ranks; rank++) {
                    expected[i] += term(rank, i);
                  }
                }
                float[] all = new float[count];
                float[] block = new float[count / ranks];
                comm.allReduce(Span.of(own), Span.of(all), ReduceOp.SUM);
                comm.reduceScatter(Span.of(own), Span.of(block), ReduceOp.SUM);
                assertThat(all).isEqualTo(expected);
                assertThat(block)
                    .isEqualTo(
                        Arrays.copyOfRange(
                            expected,
                            comm.rank() * block.length,
                            (comm.rank() + 1) * block.length));
                comm.reduce(Span.of(own), Span.of(own), ReduceOp.SUM, 3);
                assertThat(Arrays.equals(own, expected)).isEqualTo(comm.rank() == 3);
              }
            });
  }

  @Test
  void connectionsAreMadeOnDemandSharedByGroupsAndClosed() throws IOException {
    assumeTrue(Files.exists(Path.of("/proc/self/fd")), "needs /proc");
    int ranks = 32;
    overTcp().runThreads(2, Communicator::barrier);
    long before = sockets();
    overTcp()
        .runThreads(
            ranks,
            comm -> {
              assertThat(comm.allReduce(1L, ReduceOp.SUM)).isEqualTo(ranks);
              try (Communicator copy = requireNonNull(comm.split(0, 0))) {
                assertThat(copy.allReduce(1L, ReduceOp.SUM)).isEqualTo(ranks);
                // Every pair would be 31 sockets a rank.
                assertThat(sockets() - before).isBetween(2L * ranks, 20L * ranks);
                comm.allReduce(1L, ReduceOp.SUM);
              }
            });
    assertThat(sockets()).isLessThanOrEqualTo(before);
  }

  private static long sockets() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.filter(NetworkedJobsTest::isSocket).count();
    }
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  @Test
  void anEndlessTimeoutLeavesTimeToConnect() {
    overTcp()
        .timeout(ChronoUnit.FOREVER.getDuration())
        .runThreads(3, comm -> assertThat(comm.allReduce(1L, ReduceOp.SUM)).isEqualTo(3));
  }

  @Test
  void aFullChannelHoldsUpNoOtherGroup() {
    overTcp()
        .runThreads(
            2,
            comm -> {
              Communicator other = requireNonNull(comm.split(0, 0));
              int[] bulk = new int[4 << 20];
              Arrays.fill(bulk, comm.rank() + 1);
              Work held = comm.rank() == 0 ? comm.async().broadcast(Span.of(bulk), 0) : null;
              for (int call = 0; call < 100; call++) {
                assertThat(other.allReduce(1L, ReduceOp.SUM)).isEqualTo(2);
              }
              assertThat(held == null || !held.isDone()).isTrue();
              other.barrier();
              (held == null ? comm.async().broadcast(Span.of(bulk), 0) : held).await();
              assertThat(Arrays.stream(bulk).allMatch(value -> value == 1)).isTrue();
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void tlsCarriesShortAndLongCalls(String streams) {
    overTcp()
        .set("TUTTI_TLS", "on")
        .set("TUTTI_STREAMS", streams)
        .runThreads(
            3,
            comm -> {
              for (int count : new int[] {1, 5000, 1 << 20, 3}) {
                long[] values = LongStream.range(0, count).toArray();
                Thread.sleep(30L * comm.rank());
                comm.allReduce(values, ReduceOp.SUM);
                assertThat(values)
                    .isEqualTo(LongStream.range(0, count).map(each -> 3 * each).toArray());
              }
            });
  }
}
