package dev.tutti.cuda;

import static dev.tutti.Communicator.ANY_RANK;
import static dev.tutti.Communicator.ANY_TAG;
import static dev.tutti.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Batch;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.Work;
import dev.tutti.device.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Sends and receives of device memory, which never go to NCCL. */
@ExtendWith(Audit.class)
@ParameterizedClass
@CsvSource({"NCCL,1", "SHARED_GPU,2", "SHARED_GPU,3", "SHARED_GPU_AND_TCP,3"})
class MessagesTest {
  private static final int SLICE_INTS = (int) Pipeline.SLICE_BYTES / Integer.BYTES;

  private final Job job;

  MessagesTest(Job.Setup setup, int ranks) {
    job = new Job(setup, ranks);
  }

  private static int[] noise(int count, long seed) {
    return new SplittableRandom(seed).ints(count).toArray();
  }

  private void passRound(int... counts) {
    job.run(
        (comm, site) -> {
          int to = (comm.rank() + 1) % job.ranks();
          int from = (comm.rank() + job.ranks() - 1) % job.ranks();
          for (int count : counts) {
            Span into = site.zeros(count + 3);
            assertThat(comm.sendReceive(site.ints(noise(count, comm.rank())), to, into, from, 7))
                .isEqualTo(new Status(from, 7, count));
            assertThat(
                    Arrays.mismatch(site.read(into), Arrays.copyOf(noise(count, from), count + 3)))
                .isEqualTo(-1);
          }
        });
  }

  @Test
  void aMessageLeavesTheRestOfALongerReceive() {
    passRound(0, 1, 20_000, SLICE_INTS + 1);
  }

  @Tag("long")
  @Test
  void messagesOfManySlices() {
    passRound(SLICE_INTS, 3 * SLICE_INTS, 7 * SLICE_INTS + 5);
  }

  @Test
  void aBatchMatchesByTagAgainAndAgain() {
    int[] counts = {0, 9, 30_000};
    job.run(
        (comm, site) -> {
          Batch batch = new Batch();
          List<Status> expected = new ArrayList<>();
          List<Span> received = new ArrayList<>();
          for (int peer = 0; peer < job.ranks(); peer++) {
            for (int tag = 0; tag < counts.length; tag++) {
              batch.send(site.ints(noise(counts[tag], 10 * comm.rank() + tag)), peer, tag);
              int wanted = counts.length - 1 - tag;
              received.add(site.zeros(counts[wanted]));
              batch.receive(received.getLast(), peer, wanted);
              expected.add(new Status(peer, wanted, counts[wanted]));
            }
          }
          try (var prepared = comm.prepare().exchange(batch)) {
            for (int round = 0; round < 3; round++) {
              assertThat(round == 0 ? comm.exchange(batch) : prepared.start().result())
                  .isEqualTo(expected);
              for (int index = 0; index < expected.size(); index++) {
                Status each = expected.get(index);
                int count = (int) each.count();
                assertThat(site.read(received.get(index)))
                    .isEqualTo(noise(count, 10 * each.source() + each.tag()));
                site.copy(Span.of(new int[count]), received.get(index));
              }
            }
          }
        });
  }

  @Test
  void wildcardsKeepEachSendersOrderAndNeverTakeASlice() {
    int[] counts = {SLICE_INTS + 1, 1, 0, 5};
    job.run(
        (comm, site) -> {
          List<Work> sends = new ArrayList<>();
          for (int tag = 0; tag < counts.length; tag++) {
            sends.add(comm.async().send(site.ints(noise(counts[tag], comm.rank())), 0, tag));
          }
          int[] nextTag = new int[job.ranks()];
          Span into = site.zeros(counts[0]);
          for (int left = comm.rank() == 0 ? job.ranks() * counts.length : 0; left > 0; left--) {
            Status status = comm.receive(into, ANY_RANK, ANY_TAG);
            assertThat(status.tag()).isEqualTo(nextTag[status.source()]++);
            assertThat(
                    Arrays.mismatch(
                        site.read(into.slice(0, status.count())),
                        noise(counts[status.tag()], status.source())))
                .isEqualTo(-1);
          }
          sends.forEach(Work::await);
        });
  }

  @Test
  void noRankSendsNothing() {
    job.run(
        (comm, site) -> {
          Span into = site.ints(4, 5);
          assertThat(comm.sendReceive(site.ints(1, 2), NO_RANK, into, NO_RANK))
              .isEqualTo(new Status(NO_RANK, ANY_TAG, 0));
          assertThat(site.read(into)).containsExactly(4, 5);
        });
  }

  @Test
  void closingFailsAReceiveThatNothingMatched() {
    job.run(
        (comm, site) -> {
          Work named = comm.async().receive(site.zeros(1), comm.rank(), 3);
          Work wild = comm.async().receive(site.zeros(1), ANY_RANK, 3);
          comm.close();
          for (Work receive : List.of(named, wild)) {
            assertThatThrownBy(receive::await)
                .hasMessageContainingAll("closed before a message came", "on device memory");
          }
        });
  }
}
