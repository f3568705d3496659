package dev.tutti.cli.tune;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cli.bench.Progress;
import dev.tutti.tuning.Costs;
import dev.tutti.tuning.Costs.Constant;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * One rank's part in tuning: it measures the constants, and then races the algorithms to find where
 * the model still chooses badly. Every decision comes from values that all ranks share.
 */
record Tuner(List<Subject> subjects, long maxBytes, int passes) {
  private static final long MAX_BYTES = 1 << 30;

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

  void tune(Path file) throws IOException {
    try (Communicator world = untuned().connect()) {
      requireGroup(world.size());
      if (world.rank() == 0) {
        Findings.requireNew(file);
      }
      Survey survey = new Survey(world);
      Map<Constant, Double> constants = survey.measure();
      List<Race> races = plan(world, constants);
      run(world, races);
      if (world.rank() == 0) {
        new Findings(constants, survey.scope(), races).write(file);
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
                  entry.algorithm,
                  Stopwatch.time(comm, entry.subject.call(comm, in, out, race.bytes)));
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
