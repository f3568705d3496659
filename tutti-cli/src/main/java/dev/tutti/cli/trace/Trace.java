package dev.tutti.cli.trace;

import static java.util.stream.Collectors.joining;

import dev.tutti.trace.Origin;
import dev.tutti.trace.TraceFormat;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open files of one of the jobs in a folder. */
final class Trace implements Closeable {
  private static final int JOBS_NAMED = 5;

  /** Deep enough for a folder of copies, one for each host. */
  private static final int MAX_DEPTH = 3;

  private record Job(Origin first, SortedMap<Integer, Path> pathsByRank) {
    @Override
    public String toString() {
      Instant start = Instant.EPOCH.plusNanos(first.epochNanos()).truncatedTo(ChronoUnit.SECONDS);
      return "%s (%s, %s)".formatted(name(first.job()), Units.count(first.ranks(), "rank"), start);
    }
  }

  /** In order of rank, and at least one. */
  final List<RankFile> files = new ArrayList<>();

  final List<String> notes = new ArrayList<>();
  final List<String> damage = new ArrayList<>();

  private Trace() {}

  /**
   * Opens a job.
   *
   * @param id the start of its id, or null for the newest
   */
  static Trace open(Path folder, @Nullable String id) throws IOException {
    Trace trace = new Trace();
    try {
      for (Path path : trace.choose(trace.jobsIn(folder), id).pathsByRank().values()) {
        trace.files.add(RankFile.open(path));
        trace.files.getLast().index();
      }
      return trace;
    } catch (IOException e) {
      trace.close();
      throw e;
    }
  }

  /** Returns them newest first. */
  private List<Job> jobsIn(Path folder) throws IOException {
    Map<Long, Job> jobs = new HashMap<>();
    for (Path path : candidatesIn(folder)) {
      try (RankFile file = RankFile.open(path)) {
        Job job =
            jobs.computeIfAbsent(file.origin.job(), _ -> new Job(file.origin, new TreeMap<>()));
        Path same = job.pathsByRank().putIfAbsent(file.origin.rank(), path);
        if (same != null) {
          notes.add(path + " is left out, as a copy of " + same + ".");
        }
      } catch (RankFile.Unreadable e) {
        damage.add(path + " " + e.getMessage());
      } catch (IOException e) {
        damage.add(path + " cannot be read: " + e);
      }
    }
    if (jobs.isEmpty()) {
      throw new IOException(
          damage.isEmpty()
              ? folder + " holds no trace: record one with tutti run --trace or TUTTI_TRACE"
              : String.join(System.lineSeparator(), damage));
    }
    return jobs.values().stream()
        .sorted(Comparator.comparingLong((Job job) -> job.first().epochNanos()).reversed())
        .toList();
  }

  private static List<Path> candidatesIn(Path folder) throws IOException {
    if (Files.isRegularFile(folder)) {
      return List.of(folder);
    }
    if (!Files.isDirectory(folder)) {
      throw new IOException("there is no folder " + folder);
    }
    if (!Files.isReadable(folder)) {
      throw new IOException(folder + " cannot be read: a trace is private to the job's user");
    }
    try (Stream<Path> paths = Files.walk(folder, MAX_DEPTH, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .filter(path -> path.toString().endsWith(TraceFormat.SUFFIX) && Files.isRegularFile(path))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw new IOException("cannot list " + folder + ": " + e.getCause(), e);
    }
  }

  private Job choose(List<Job> jobs, @Nullable String id) {
    if (id == null) {
      if (jobs.size() > 1) {
        notes.add(
            "This is the newest of %d jobs in the folder. Choose another with --job: %s."
                .formatted(jobs.size(), list(jobs.subList(1, jobs.size()), JOBS_NAMED)));
      }
      return jobs.getFirst();
    }
    String start = id.toLowerCase(Locale.ROOT);
    List<Job> named =
        jobs.stream().filter(job -> name(job.first().job()).startsWith(start)).toList();
    if (named.size() != 1) {
      throw new IllegalArgumentException(
          "--job %s must name one of these jobs: %s".formatted(id, list(jobs, jobs.size())));
    }
    return named.getFirst();
  }

  private static String list(List<Job> jobs, int most) {
    String end = jobs.size() > most ? " and " + (jobs.size() - most) + " more" : "";
    return jobs.stream().limit(most).map(Job::toString).collect(joining(", ", "", end));
  }

  static String name(long id) {
    return HexFormat.of().toHexDigits(id);
  }

  /** Returns each group's seats, in order of their ranks in the job. */
  Collection<List<Seat>> groups() {
    Map<Long, List<Seat>> groups = new LinkedHashMap<>();
    for (RankFile file : files) {
      file.seats.forEach(
          (id, seat) -> groups.computeIfAbsent(id, _ -> new ArrayList<>()).add(seat));
    }
    return groups.values();
  }

  @Override
  public void close() throws IOException {
    for (RankFile file : files) {
      file.close();
    }
  }
}
