package dev.tutti.cli.trace;

import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Batch;
import dev.tutti.Communicator;
import dev.tutti.MismatchException;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.Work;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.cli.trace.TraceSummary.Row;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What real jobs, with threads as ranks, leave in their traces. */
class RecordingTest {
  @TempDir Path folder;

  private Tutti.Builder job() {
    return Tutti.builder().set("TUTTI_TRACE", folder);
  }

  /** Returns a rank's calls as {@code --events} prints them, without times and groups' ids. */
  private List<String> callsOf(int rank) throws IOException {
    StringWriter text = new StringWriter();
    try (Trace trace = Trace.open(folder, null)) {
      EventList.print(new Analysis(trace), new PrintWriter(text));
      assertThat(trace.damage).isEmpty();
    }
    return text.toString()
        .lines()
        .map(line -> Arrays.asList(line.split("\t", -1)))
        .filter(cells -> cells.get(2).equals("" + rank) && !cells.get(3).equals("gcPause"))
        .map(cells -> String.join(" ", cells.subList(3, cells.size())))
        .map(line -> line.replaceAll("\\p{XDigit}{16}", "child"))
        .toList();
  }

  private static Row row(List<Row> tally, String label) {
    return tally.stream().filter(row -> row.label().equals(label)).findFirst().orElseThrow();
  }

  @Test
  void pausesThatTheJvmReportsAfterTheLastCallAreRecorded() throws Exception {
    NotificationListener dawdler = (_, _) -> LockSupport.parkNanos(30_000_000);
    var collectors = ManagementFactory.getGarbageCollectorMXBeans();
    collectors.forEach(
        each -> ((NotificationEmitter) each).addNotificationListener(dawdler, null, null));
    try {
      job().runThreads(1, _ -> IntStream.range(0, 5).forEach(_ -> System.gc()));
    } finally {
      for (var collector : collectors) {
        ((NotificationEmitter) collector).removeNotificationListener(dawdler);
      }
    }
    try (Trace trace = Trace.open(folder, null)) {
      assertThat(trace.files.getFirst().pauses.count).isGreaterThanOrEqualTo(5);
    }
  }

  @Test
  void everyKindOfCallIsRecorded() throws Exception {
    job()
        .algorithms(
            "all_reduce:0-1k=one-shot,all_reduce=ring,broadcast=chain,all_gather=bruck,all_gather_v=direct,barrier=tree")
        .runThreads(2, RecordingTest::makeEveryKindOfCall);
    assertThat(callsOf(0))
        .containsExactly(
            "allReduce blocking world 1 8 - one-shot shm ok",
            "allReduce blocking world 2 4000 - ring shm ok",
            "allReduce blocking world 3 0 - - shm ok",
            "broadcast async world 4 12 1 chain shm ok",
            "barrier prepared world 5 0 - tree shm ok",
            "barrier prepared world 6 0 - tree shm ok",
            "allGatherBytes blocking world 7 16 - direct shm ok",
            "receive blocking world 1 12 1 - shm ok",
            "sendReceive async world 2 24 1 - shm ok",
            "exchange blocking world 3 24 - - shm ok",
            "broadcast blocking world 8 0 - - shm bad_argument",
            "reduce async world 9 0 - - shm bad_argument",
            "send blocking world - 0 - - - bad_argument",
            "split blocking world 10 16 - bruck shm ok",
            "subgroup blocking world - 0 - - - ok",
            "barrier blocking child 1 0 - tree shm ok",
            "close blocking child - 0 - - - ok",
            "close blocking world - 0 - - - ok");
    assertThat(callsOf(1)).contains("send blocking world 1 12 0 - shm ok");
  }

  private static void makeEveryKindOfCall(Communicator comm) {
    int peer = 1 - comm.rank();
    Span three = Span.of(new int[3]);
    Span room = Span.of(new int[9]);
    comm.allReduce(1L, SUM);
    comm.allReduce(new float[1000], SUM);
    comm.allReduce(new float[0], SUM);
    comm.async().broadcast(three, 1).await();
    try (var barrier = comm.prepare().barrier()) {
      barrier.start().await();
      barrier.start().await();
    }
    comm.allGatherBytes(new byte[8]);
    if (comm.rank() == 0) {
      comm.receive(room, Communicator.ANY_RANK, 7);
    } else {
      comm.send(three, 0, 7);
    }
    comm.async().sendReceive(three, peer, room, peer, 0).await();
    comm.exchange(new Batch().send(three, peer, 0).receive(room, peer, 0));
    assertThatThrownBy(() -> comm.broadcast(three, 9)).hasMessageContaining("root");
    assertThatThrownBy(() -> comm.async().reduce(three, three, SUM, 9))
        .hasMessageContaining("root");
    assertThatThrownBy(() -> comm.send(three, 9, 0)).isInstanceOf(IllegalArgumentException.class);
    try (Communicator child = comm.split(0, 0)) {
      child.barrier();
    }
  }

  @Test
  void transportsFollowTheHosts() throws Exception {
    job()
        .set("TUTTI_SIMULATED_HOSTS", 2)
        .runThreads(
            3,
            comm -> {
              comm.barrier();
              Span one = Span.of(new int[1]);
              if (comm.rank() == 0) {
                comm.send(one, 1, 0);
                comm.send(one, 2, 0);
              } else {
                comm.receive(one, 0, 0);
              }
            });
    assertThat(callsOf(0).subList(0, 3))
        .map(call -> call.split(" ", -1)[7])
        .containsExactly("shm+tcp", "tcp", "shm");
  }

  @Test
  void failuresKeepTheirCause() throws Exception {
    job()
        .runThreads(
            2,
            comm -> {
              Work never = comm.async().receive(Span.of(new int[1]), 1 - comm.rank(), 0);
              comm.barrier();
              assertThatThrownBy(() -> comm.allReduce(new int[1 + comm.rank()], SUM))
                  .isInstanceOf(MismatchException.class);
              assertThatThrownBy(never::await).isInstanceOf(MismatchException.class);
              assertThatThrownBy(comm::barrier).isInstanceOf(MismatchException.class);
              comm.shrink().barrier();
            });
    assertThat(callsOf(0))
        .map(call -> call.replaceAll(" .* ", " "))
        .containsExactly(
            "receive mismatch",
            "barrier ok",
            "allReduce mismatch",
            "barrier mismatch",
            "shrink ok",
            "close ok",
            "barrier ok",
            "close ok");
    assertThat(row(TraceSummary.read(folder).tally(), "barrier").errors()).isEqualTo(2);
  }

  @Test
  void aRequestThatOutlastsItsBatchStillEnds() throws Exception {
    job()
        .runThreads(
            1,
            comm -> {
              Work receive = comm.async().receive(Span.of(new int[1]), 0, 0);
              for (int call = 0; call < 3000; call++) {
                comm.barrier();
              }
              comm.send(Span.of(new int[1]), 0, 0);
              receive.await();
            });
    TraceSummary summary = TraceSummary.read(folder);
    assertThat(summary.notes()).isEmpty();
    assertThat(row(summary.tally(), "barrier").calls()).isEqualTo(3000);
    assertThat(row(summary.tally(), "receive/async").nanos())
        .isGreaterThan(row(summary.tally(), "barrier").nanos());
  }

  @Test
  void aRankThatSleepsIsTheStraggler() throws Exception {
    job()
        .runThreads(
            3,
            comm -> {
              for (int step = 0; step < 8; step++) {
                Thread.sleep(comm.rank() == 1 ? 200 : 0);
                comm.allReduce(1L, SUM);
              }
            });
    TraceSummary summary = TraceSummary.read(folder);
    Rank straggler = summary.straggler().orElseThrow();
    assertThat(straggler.rank()).isEqualTo(1);
    assertThat(summary.meetings()).isEqualTo(8);
    assertThat(straggler.timesLast()).isGreaterThanOrEqualTo(6);
    assertThat(straggler.delayNanos()).isBetween(500_000_000L, summary.nanos());
    assertThat(straggler.delayInGcNanos()).isLessThan(straggler.delayNanos() / 2);
    assertThat(summary.ranks().getFirst().waitedNanos()).isGreaterThan(400_000_000L);
  }

  @Test
  void aJobThatHangsCanBeReadMeanwhile() throws Exception {
    CountDownLatch read = new CountDownLatch(1);
    job()
        .runThreads(
            2,
            comm -> {
              comm.barrier();
              if (comm.rank() == 1) {
                String stuck = "Rank 0: never finished call 2 of group world, barrier.";
                while (!TraceSummary.read(folder).notes().contains(stuck)) {
                  Thread.sleep(10);
                }
                assertThat(TraceSummary.read(folder).notes())
                    .contains("Rank 1: never arrived at call 2 of group world, barrier.");
                read.countDown();
              }
              comm.barrier();
            });
    assertThat(read.getCount()).isZero();
  }

  @Test
  void jobsThatShareAFolderStayApartAndPrivate() throws Exception {
    Path inner = folder.resolve("new");
    Tutti.Builder job = Tutti.builder().set("TUTTI_TRACE", inner);
    String older;
    try (Communicator first = job.connect()) {
      older = TraceSummary.read(inner).job();
      job.runThreads(2, Communicator::barrier);
      Thread.currentThread().interrupt();
      for (int call = 0; call < 2000; call++) {
        first.allReduce(1L, SUM);
      }
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    TraceSummary newest = TraceSummary.read(inner);
    assertThat(newest.tally()).map(Row::name).containsExactlyInAnyOrder("barrier", "close");
    assertThat(newest.notes()).singleElement().asString().contains("newest of 2 jobs", older);
    try (Trace trace = Trace.open(inner, older.substring(0, 8))) {
      assertThat(row(new Analysis(trace).summarize().tally(), "allReduce").calls()).isEqualTo(2000);
    }
    assertThatThrownBy(() -> Trace.open(inner, "none")).hasMessageContaining(older);
    try (Stream<Path> paths = Files.walk(inner)) {
      for (Path path : paths.toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
            .endsWith("------");
      }
    }
  }

  @Test
  void aJobOutlivesItsTrace() throws Exception {
    Tutti.Body calls =
        comm -> {
          for (int call = 0; call < 30_000; call++) {
            assertThat(comm.allReduce(call, SUM)).isEqualTo(call);
          }
        };
    job().set("TUTTI_TRACE_MAX_MIB", 1).runThreads(1, calls);
    TraceSummary summary = TraceSummary.read(folder);
    assertThat(row(summary.tally(), "allReduce").calls()).isBetween(24_000L, 26_214L);
    assertThat(summary.notes()).singleElement().asString().contains("stopped recording");
    assertThat(summary.damage()).isEmpty();

    Tutti.builder()
        .set("TUTTI_TRACE", Files.createFile(folder.resolve("file")))
        .runThreads(1, calls);
  }

  @Test
  void tracingTellsTheProgramNothingOfAFailure() {
    assertThatThrownBy(
            () -> {
              try (Communicator comm = job().connect()) {
                comm.async().receive(Span.of(new int[1]), 0, 0);
                comm.abort();
              }
            })
        .isInstanceOf(TuttiException.class);
  }
}
