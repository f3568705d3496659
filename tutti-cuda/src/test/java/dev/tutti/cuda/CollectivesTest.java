package dev.tutti.cuda;

import static dev.tutti.DataType.INT32;
import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.Work;
import dev.tutti.conformance.Trials;
import dev.tutti.device.Allocation;
import dev.tutti.device.Device;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The conformance suite's trials, on device memory. */
@ExtendWith(Audit.class)
@ParameterizedClass
@MethodSource("dev.tutti.cuda.Job#all")
class CollectivesTest {
  @Parameter Job job;

  private Trials everyCollective(int... counts) {
    Trials trials = new Trials(job.ranks(), false);
    for (Collective collective : Collective.values()) {
      Arrays.stream(counts).forEach(count -> trials.add(collective, INT32, SUM, count));
    }
    return trials;
  }

  @Test
  void shortAndEmptyBlocks() {
    Trials trials = everyCollective(0, 257);
    // These need rounding once, which NCCL does not do.
    boolean ownArithmetic = !job.usesNccl() || job.setup() == Job.Setup.REPRODUCIBLE;
    if (ownArithmetic) {
      trials.add(Collective.ALL_REDUCE, DataType.BFLOAT16, SUM, 77);
    }
    job.run(
        (comm, site) -> {
          assertThat(comm.devicePath()).isEmpty();
          trials.run(comm, site);
          assertThat(comm.devicePath().orElseThrow()).matches(job.path());
        });
  }

  @Test
  void callsUnderWayTogetherRunInOrderWhateverTheirPaths() {
    job.run(
        (comm, site) -> {
          Span value = site.ints(comm.rank() + 1);
          Span all = site.zeros(job.ranks());
          int[] onHost = {1};
          List<Work> calls =
              List.of(
                  comm.async().allReduce(value, SUM),
                  comm.async().scan(value, value, SUM),
                  comm.async().allReduce(Span.of(onHost), SUM),
                  comm.async().allGather(value, all));
          comm.allReduce(all, SUM);
          calls.reversed().forEach(Work::await);
          assertThat(onHost).containsExactly(job.ranks());
          assertThat(site.read(all))
              .isEqualTo(
                  IntStream.rangeClosed(1, job.ranks())
                      .map(k -> k * job.triangle() * job.ranks())
                      .toArray());
        });
  }

  @Test
  void aFutureEndsWithNobodyWaitingInTutti() {
    job.run(
        (comm, site) -> {
          Span value = site.ints(comm.rank() + 1);
          comm.async().allReduce(value, SUM).toFuture().join();
          assertThat(site.read(value)).containsExactly(job.triangle());
        });
  }

  @Test
  void aListMayMixHostAndDeviceSpans() {
    job.run(
        (comm, site) -> {
          int own = comm.rank() + 1;
          int[] onHost = {own};
          List<Span> spans =
              List.of(site.ints(own, -own), Span.of(onHost), site.zeros(0), site.ints(2 * own));
          comm.allReduce(spans, SUM);
          assertThat(site.read(spans.getFirst())).containsExactly(job.triangle(), -job.triangle());
          assertThat(onHost).containsExactly(job.triangle());
          assertThat(site.read(spans.getLast())).containsExactly(2 * job.triangle());
        });
  }

  @Test
  void groupsFromASplitSettleTheirOwnPaths() {
    job.run(
        (comm, site) -> {
          Span value = site.ints(1);
          comm.allReduce(value, SUM);
          try (Communicator half = comm.split(comm.rank() % 2, -comm.rank())) {
            assertThat(half.devicePath()).isEmpty();
            half.allReduce(value, SUM);
            assertThat(site.read(value)).containsExactly(job.ranks() * half.size());
            Span old = site.ints(comm.rank());
            half.broadcast(old, 0);
            assertThat(site.read(old)).containsExactly(half.parentRanks()[0]);
          }
        });
  }

  @Test
  void aCallStartsAfterWhatIsQueuedOnItsStream() {
    job.run(
        (comm, site) -> {
          Span own = site.ints(comm.rank() + 1);
          Device device = ((Allocation) own.device()).device();
          long other = device.openStream();
          for (long stream : new long[] {Gpu.DEFAULT_STREAM, other}) {
            Gpu view = site.gpu.onStream(stream);
            Span sum = view.view(site.zeros(1));
            Span sent = view.view(site.zeros(1));
            Span received = view.view(site.zeros(1));
            site.queueCopy(own, sum);
            comm.allReduce(sum, SUM);
            // Another stream reads it, so only the call can have waited.
            assertThat(site.read(site.gpu.onStream(other - stream).view(sum)))
                .containsExactly(job.triangle());
            site.queueCopy(sum, sent);
            site.queueCopy(own, received);
            comm.sendReceive(sent, comm.rank(), received, comm.rank());
            assertThat(site.read(received)).containsExactly(job.triangle());
          }
          comm.close();
          device.closeStream(other);
        });
  }

  @Test
  void memoryOutlivesAnArenaThatIsClosedWhileCallsAreUnderWayOrInLine() {
    CountDownLatch closed = new CountDownLatch(1);
    job.run(
        (comm, site) -> {
          List<Span> sums = List.of(site.zeros(1), site.zeros(1));
          List<Work> calls = new ArrayList<>();
          Span doomed = null;
          if (comm.rank() > 0) {
            closed.await();
          }
          for (Span sum : sums) {
            try (Site brief = new Site(site.gpu)) {
              doomed = brief.ints(comm.rank() + 1);
              calls.add(comm.async().allReduce(doomed, sum, SUM));
            }
          }
          closed.countDown();
          calls.forEach(Work::await);
          sums.forEach(sum -> assertThat(site.read(sum)).containsExactly(job.triangle()));
          Span gone = doomed;
          assertThatIllegalArgumentException()
              .isThrownBy(() -> comm.send(gone, 0, 0))
              .withMessageContaining("closed arena");
        });
  }
}
