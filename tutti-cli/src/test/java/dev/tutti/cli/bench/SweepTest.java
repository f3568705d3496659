package dev.tutti.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cli.gpu.HostAccess;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Whole runs, with threads as ranks. */
class SweepTest {
  private record Run(boolean passed, String text) {
    List<List<String>> rows() {
      return text.lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> List.of(line.strip().split(" +")))
          .toList();
    }

    List<String> column(int index) {
      return rows().stream().map(row -> row.get(index < 0 ? row.size() + index : index)).toList();
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyCollectiveChecksOut(Operation operation) {
    int ranks = operation == Operation.HYPERCUBE ? 4 : 3;
    String memory = Vocabulary.MEMORY_KINDS.names().get(operation.ordinal() % 3);
    Run run =
        run(
            ranks,
            operation.programName() + " -b 8 -e 200K -f 150 -r all -u 1 --memory-kind " + memory);

    assertThat(run.rows()).hasSize(operation.hasRoot() ? 9 : 3);
    assertThat(run.column(-5)).containsOnly("0");
    assertThat(run.column(-1)).containsOnly(operation.isCheckedInPlace() ? "0" : "N/A");
    assertThat(run.passed()).isTrue();
  }

  @Test
  void everyTypeAndOperatorChecksOut() {
    Run run = run(3, "all_reduce -b 3000 -e 3000 -d all -o all --memory-kind heap");

    assertThat(run.rows()).hasSize(10 * 4 + 4);
    assertThat(run.passed()).as(run.text()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "all_reduce, allReduce, 12, 12",
    "all_gather, allGather, 12, 12",
    "reduce_scatter, reduceScatter, 12, 12",
    "reduce, reduce, 3, 3",
    "gather, gather, 3, 3",
    "scatter, scatter, 12, 12",
    "alltoall, allToAll, 12, N/A"
  })
  void countsEachElementWithAFlippedBit(
      String collective, String method, int outOfPlace, String inPlace) {
    Run run =
        run(
            4,
            collective + " -b 1K -e 1K",
            Map.of(),
            tamper(
                method,
                (call, out) -> {
                  call.run();
                  for (long element : new long[] {0, 7, out.count() - 1}) {
                    out.segment()
                        .set(
                            JAVA_BYTE,
                            4 * element,
                            (byte) (out.segment().get(JAVA_BYTE, 4 * element) ^ 1));
                  }
                }));

    assertThat(run.column(-5)).containsExactly(String.valueOf(outOfPlace));
    assertThat(run.column(-1)).containsExactly(inPlace);
    int total = inPlace.equals("N/A") ? outOfPlace : 2 * outOfPlace;
    assertThat(run.text()).contains("# Out of bounds values : " + total + " FAILED\n");
    assertThat(run.passed()).isFalse();
  }

  @Test
  void countsEveryElementOfACallThatDoesNothing() {
    Run run = run(2, "all_reduce -b 1K -e 1K -c 3", Map.of(), tamper("allReduce", (_, _) -> {}));

    assertThat(run.column(-5)).containsExactly(String.valueOf(2 * 256 * 3));
  }

  @Test
  void warmsUpBeforeTiming() {
    AtomicInteger calls = new AtomicInteger();
    UnaryOperator<Communicator> counting =
        tamper(
            "allReduce",
            (call, _) -> {
              calls.incrementAndGet();
              call.run();
            });
    String flags = "all_reduce -b 8 -e 8 -n 5 -m 3 -w 2 -c 1";
    int planned = 2 * (1 + 2 * ((5 + 2) * 3 + 1)); // The first call, and then both halves.

    run(2, flags, Map.of(), counting);
    assertThat(calls.getAndSet(0)).isEqualTo(planned);
    assertThat(run(2, flags + " --jit-warmup 0.05", Map.of(), counting).passed()).isTrue();
    assertThat(calls.get()).isGreaterThan(planned);
  }

  @ParameterizedTest
  @CsvSource({
    "ALL_REDUCE, 1000, 250, 1000, 1500",
    "BROADCAST, 1000, 250, 1000, 1000",
    "REDUCE, 1000, 250, 1000, 1000",
    "SENDRECV, 1000, 250, 1000, 1000",
    "ALL_GATHER, 960, 60, 960, 720",
    "REDUCE_SCATTER, 960, 60, 960, 720",
    "GATHER, 960, 60, 960, 720",
    "SCATTER, 960, 60, 960, 720",
    "ALLTOALL, 960, 60, 960, 720",
    "ALLTOALLV, 960, 60, 960, 720",
    "HYPERCUBE, 960, 60, 720, 720"
  })
  void sizesAndBandwidthsFollowNcclTests(
      Operation operation, long size, long count, double algorithm, double bus) {
    Tutti.runThreads(
        4,
        comm -> {
          Trial trial =
              new Trial(
                  comm, new HostAccess(null), operation, DataType.FLOAT32, ReduceOp.SUM, 0, 1000);
          Row.Half inOneNanosecond =
              Row.Half.of(trial, new Timing(0.001, List.of()), Map.of(), OptionalLong.empty());

          assertThat(trial.bytes()).isEqualTo(size);
          assertThat(trial.count).isEqualTo(count);
          assertThat(inOneNanosecond.algorithmBandwidth()).isCloseTo(algorithm, within(1e-6));
          assertThat(inOneNanosecond.busBandwidth()).isCloseTo(bus, within(1e-6));
        });
  }

  @Test
  void printsTheHeadingsOfNcclTests() {
    assertThat(run(1, "all_reduce -b 1K -e 1K -f 2 -c 0").text().lines())
        .containsSubsequence(
            "# Collective test starting: all_reduce_perf",
            "# nThread 1 nGpus 1 minBytes 1024 maxBytes 1024 step: 2(factor) warmup iters: 1 iters: 2 agg iters: 1 validation: 0 graph: 0 unalign: 0",
            "#                                                              out-of-place                       in-place          ",
            "#       size         count      type   redop    root     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong ",
            "#        (B)    (elements)                               (us)  (GB/s)  (GB/s)             (us)  (GB/s)  (GB/s)         ",
            "# Out of bounds values : 0 OK",
            "# Avg bus bandwidth    : 0 ",
            "# Collective test concluded: all_reduce_perf")
        .anyMatch(
            line ->
                line.matches(
                    " {8}1024 {11}256 {5}float {5}sum {6}-1(  [ \\d.]{7}  [ \\d.]{6}    0.00     N/A){2}"));
  }

  @ParameterizedTest
  @CsvSource({"1.005e2, 100.50", "999.999, 1000.0", "12345.6, 12346", "1234567, 1e+06"})
  void fitsNumbersToTheirColumn(double value, String text) {
    assertThat(Table.fit(value, 6)).isEqualTo(text);
  }

  @Test
  void stepsAndRepeats() {
    assertThat(run(1, "reduce -b 0 -e 1.5k -i .5K -N 2").column(0))
        .containsExactly("0", "512", "1024", "1536", "0", "512", "1024", "1536");
  }

  @Test
  void showsTheSpreadOfTheRounds() {
    List<String> row = run(2, "all_reduce -b 8 -e 8 -n 9 -I 1 -z 3 -a 1").rows().getFirst();

    assertThat(row).hasSize(21);
    assertThat(Double.parseDouble(row.get(5)))
        .isBetween(Double.parseDouble(row.get(9)), Double.parseDouble(row.get(10)));
    Timing timing = new Timing(0, List.of(3.0, 1.0, 1.0, 3.0));
    assertThat(List.of(timing.percentile(50), timing.percentile(99), timing.variationPercent()))
        .containsExactly(1.0, 3.0, 50.0);
  }

  @Test
  void splitsIntoGroupsAndHoldsThemToABandwidth() {
    var environment = Map.of("NCCL_TESTS_SPLIT", "mod 0x2", "NCCL_TESTS_MIN_BW", "1000000");
    Run run = run(5, "all_gather -b 960 -e 960", environment, comm -> comm);

    assertThat(run.column(1)).containsExactly("80");
    assertThat(run.text())
        .contains("Rank  3 Group  1", ": 0 OK")
        .containsPattern("bandwidth +: [\\d.]+ FAILED");
    assertThat(run.passed()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      all_reduce -d f8e4m3             | does not support the data type 'f8e4m3'
      all_reduce -o mulsum             | does not support the operator 'mulsum'
      all_reduce -o avg -d int32       | does not support the operator 'avg' on int32
      all_reduce --memory-kind pinned  | there is no memory kind 'pinned'
      all_reduce -g 8                  | --ngpus 8 needs --memory-kind device
      all_reduce -G 1                  | does not support --cudagraph 1
      allreduce                        | there is no collective 'allreduce'
      all_reduce -b 64M                | above --maxbytes
      all_reduce -b 9999G -e 9999G     | has room for buffers of only
      all_reduce -n 0                  | --iters must be at least 1
      all_reduce -t 2 -g 9999          | --ngpus must be 1 to 2048
      broadcast -r 3                   | the ranks are 0 to 2
      hypercube                        | a power of 2, not 3
      """)
  void refusesByName(String flags, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> run(3, flags))
        .withMessageContaining(message);
  }

  private interface Tampering {
    void apply(Runnable call, Span out);
  }

  /** Wraps the calls of a method that go from one span to another. */
  private static UnaryOperator<Communicator> tamper(String name, Tampering tampering) {
    return comm ->
        (Communicator)
            Proxy.newProxyInstance(
                Communicator.class.getClassLoader(),
                new Class<?>[] {Communicator.class},
                (_, method, arguments) -> {
                  if (!method.getName().equals(name) || !(arguments[1] instanceof Span out)) {
                    return method.invoke(comm, arguments);
                  }
                  tampering.apply(
                      () -> ReflectionSupport.invokeMethod(method, comm, arguments), out);
                  return null;
                });
  }

  private static Run run(int ranks, String flags) {
    return run(ranks, flags, Map.of(), comm -> comm);
  }

  private static Run run(
      int ranks,
      String flags,
      Map<String, String> environment,
      UnaryOperator<Communicator> wrapper) {
    Options options = new Options();
    options.parse(Arrays.asList(("--jit-warmup 0 -n 2 " + flags).split(" ")));
    Plan plan = Plan.of(options, environment);
    plan.requireFit(ranks);
    StringWriter text = new StringWriter();
    AtomicBoolean passed = new AtomicBoolean();
    Tutti.runThreads(
        ranks,
        comm -> {
          List<Report> reports =
              comm.rank() == 0 ? List.of(new Table(plan, new PrintWriter(text))) : List.of();
          passed.set(Sweep.run(plan, wrapper.apply(comm), reports));
        });
    return new Run(passed.get(), text.toString());
  }
}
