package dev.tutti.cli.tune;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cli.bench.Progress;
import dev.tutti.tuning.Costs;
import dev.tutti.tuning.Costs.Constant;
import dev.tutti.tuning.Scope;
import dev.tutti.tuning.Tuning;
import dev.tutti.tuning.TuningFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * One rank's part in tuning: it measures the constants, and then races the algorithms to find where
 * the model still chooses badly. Every decision comes from values that all ranks share.
 */
record Tuner(List<Subject> subjects, long maxBytes, int passes) {
  private static final long MAX_BYTES = 1 << 30;
  private static final long BATCH_NANOS = 10_000_000;
  private static final int MIN_CALLS = 3;
  private static final int MAX_CALLS = 2_000;

  /** One algorithm, and the races that it takes part in. */
  private record Entry(Subject subject, String algorithm, List<Race> races) {}

  Tuner {
    if (maxBytes < Race.FIRST_BYTES || maxBytes > MAX_BYTES) {
      throw new IllegalArgumentException("--maxbytes must be from 64 to 1G, not " + maxBytes);
    }
    if (passes < 1) {
      throw new IllegalArgumentException("--passes must be at least 1, not " + passes);
    }
  }

  static void requireGroup(int ranks) {
    if (ranks < 2) {
      throw new IllegalArgumentException(
          "tuning needs at least 2 ranks; start it under your job's launcher, or add --ranks");
    }
  }

  /** Fails before the measuring, and spares a file that may have been edited. */
  static void requireNew(Path file) {
    Path folder = file.toAbsolutePath().resolveSibling(".");
    if (Files.exists(file) || !Files.isWritable(folder)) {
      String problem =
          Files.exists(file) ? " exists; remove it" : " is not in a writable folder; make one";
      throw new IllegalArgumentException(file + problem + ", or choose another --output");
    }
  }

  void tune(Path file) throws IOException {
    try (Communicator world = untuned().connect()) {
      requireGroup(world.size());
      if (world.rank() == 0) {
        requireNew(file);
      }
      Survey survey = new Survey(world);
      Map<Constant, Double> constants = survey.measure();
      List<Race> races = plan(world, constants);
      run(world, races);
      if (world.rank() == 0) {
        write(file, constants, survey.scope(), races);
      }
      world.barrier();
    }
  }

  private List<Race> plan(Communicator world, Map<Constant, Double> constants) {
    List<Race> races = new ArrayList<>();
    try (Communicator modelled = twinOf(world).costModel(new Costs(constants).text()).connect()) {
      for (Subject subject : subjects) {
        sizes(subject)
            .filter(bytes -> subject.fills(bytes, world.size()))
            .forEach(
                bytes ->
                    races.add(
                        new Race(subject, bytes, modelled.explain(subject.collective(), bytes))));
      }
    }
    return races;
  }

  private LongStream sizes(Subject subject) {
    return subject.collective() == Collective.BARRIER
        ? LongStream.of(0)
        : LongStream.iterate(
            Race.FIRST_BYTES, bytes -> bytes <= maxBytes, bytes -> bytes * Race.SIZE_STEP);
  }

  /** Passes go over all entries in turn, so that a disturbance costs none of them its best time. */
  private void run(Communicator world, List<Race> races) {
    List<Entry> entries = entries(races);
    Progress progress = new Progress("timings", (long) passes * entries.size());
    try (Arena arena = Arena.ofConfined()) {
      Span in = allocate(arena);
      Span out = allocate(arena);
      for (int pass = 0; pass < passes; pass++) {
        for (Entry entry : entries) {
          String rule = entry.subject + "=" + entry.algorithm;
          try (Communicator comm = twinOf(world).algorithms(rule).connect()) {
            for (Race race : entry.races) {
              race.record(
                  entry.algorithm, time(comm, entry.subject.call(comm, in, out, race.bytes)));
            }
          }
          if (world.rank() == 0) {
            progress.advance();
          }
        }
      }
    }
  }

  private List<Entry> entries(List<Race> races) {
    List<Entry> entries = new ArrayList<>();
    for (Subject subject : subjects) {
      List<Race> own = races.stream().filter(race -> race.subject.equals(subject)).toList();
      for (String algorithm :
          own.stream().flatMap(race -> race.entrants().stream()).distinct().toList()) {
        List<Race> entered =
            own.stream().filter(race -> race.entrants().contains(algorithm)).toList();
        entries.add(new Entry(subject, algorithm, entered));
      }
    }
    return entries;
  }

  private Span allocate(Arena arena) {
    // Ordinary numbers, in pages that are mapped.
    return Span.of(
        arena.allocate(maxBytes & -Float.BYTES, 4096).fill((byte) 0x3f), DataType.FLOAT32);
  }

  private static double time(Communicator comm, Runnable call) {
    call.run(); // It may connect, and build its plan.
    double estimate = timeCalls(comm, call, 1);
    return timeCalls(comm, call, Math.clamp((long) (BATCH_NANOS / estimate), MIN_CALLS, MAX_CALLS));
  }

  /**
   * Returns the median call's time on its slowest rank. Barriers keep calls from overlapping, which
   * would hide a long chain's latency.
   */
  private static double timeCalls(Communicator comm, Runnable call, int calls) {
    double[] nanos = new double[calls];
    for (int index = 0; index < calls; index++) {
      comm.barrier();
      long start = System.nanoTime();
      call.run();
      nanos[index] = (double) (System.nanoTime() - start);
    }
    comm.allReduce(nanos, ReduceOp.MAX);
    return median(nanos);
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[(values.length - 1) / 2];
  }

  private static void write(
      Path file, Map<Constant, Double> constants, Scope scope, List<Race> races)
      throws IOException {
    System.out.println(Race.headings());
    races.forEach(race -> System.out.println(race.row()));
    Tuning tuning =
        new Tuning(
            constants,
            Race.rules(races).stream().map(rule -> new Tuning.Choice(scope, rule)).toList());
    String heading =
        "# Measured by tutti tune with %s at %s.\n"
            .formatted(scope, Instant.now().truncatedTo(ChronoUnit.SECONDS));
    Files.writeString(file, heading + TuningFile.format(tuning), StandardOpenOption.CREATE_NEW);
    System.out.println(
        "# Constants: "
            + constants.size()
            + ". Rules for "
            + scope
            + ": "
            + tuning.choices().size()
            + ".");
    System.out.println("# To use them, set TUTTI_TUNING=" + file.toAbsolutePath());
  }

  /** Starts a job of the same processes, since a job's choice of algorithms never changes. */
  private static Tutti.Builder twinOf(Communicator world) {
    return untuned()
        .set("TUTTI_TRACE", "")
        .bootstrap(world.rank(), world.size(), payload -> List.of(world.allGatherBytes(payload)));
  }

  private static Tutti.Builder untuned() {
    return Tutti.builder().set("TUTTI_TUNING", "").algorithms("").costModel("");
  }
}
