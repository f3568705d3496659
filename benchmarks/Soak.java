import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * Runs {@link SoakRank}s, kills them at random in mid-call and starts replacements. It fails on a
 * wrong element, a hang, a wrongly blamed rank, or growth of the one rank that it never kills.
 */
final class Soak {
  private static final int HANG_SECONDS = 90;
  private static final int MEAN_MILLIS_BETWEEN_KILLS = 10_000;
  private static final int SAMPLES = 20;

  /** A line from a rank, which starts with the name of an event. */
  private record Report(int rank, String line) {
    String event() {
      return line.split(" ", -1)[0];
    }

    long number(int index) {
      return Long.parseLong(line.split(" ", -1)[index]);
    }
  }

  private record Footprint(long residentKib, long descriptors, long threads, long mappings) {
    static Footprint of(Process process) throws IOException {
      Path proc = Path.of("/proc/" + process.pid());
      String status = Files.readString(proc.resolve("status"));
      return new Footprint(
          Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")),
          entries(proc.resolve("fd")),
          entries(proc.resolve("task")),
          Files.readAllLines(proc.resolve("maps")).size());
    }

    private static long entries(Path directory) throws IOException {
      try (Stream<Path> files = Files.list(directory)) {
        return files.count();
      }
    }
  }

  private final SplittableRandom random = new SplittableRandom();
  private final BlockingQueue<Report> reports = new LinkedBlockingQueue<>();
  private final Path meeting = Files.createTempDirectory("tutti-soak");
  private final Process[] ranks;
  private final String pauseMillis;
  private final Map<Integer, Long> killedAtMillis = new HashMap<>();
  private final List<Long> millisToNotice = new ArrayList<>();
  private final List<Footprint> footprints = new ArrayList<>();
  private long calls;
  private long elements;
  private int kills;

  private Soak(int size, String pauseMillis) throws IOException {
    ranks = new Process[size];
    this.pauseMillis = pauseMillis;
  }

  static void main(String[] args) throws Exception {
    double minutes = args.length > 0 ? Double.parseDouble(args[0]) : 20;
    int size = args.length > 1 ? Integer.parseInt(args[1]) : 4;
    if (size < 3) {
      throw new IllegalArgumentException("It takes 3 ranks or more, since two may die at once");
    }
    Soak soak = new Soak(size, args.length > 2 ? args[2] : "0");
    try {
      soak.run((long) (minutes * 60_000));
    } finally {
      soak.end();
    }
  }

  private void run(long millis) throws Exception {
    for (int rank = 0; rank < ranks.length; rank++) {
      start(rank);
    }
    await("joined");
    IO.println("minute  kills      calls  RSS MiB  descriptors  threads  mappings");
    long start = System.currentTimeMillis();
    while (footprints.size() < SAMPLES) {
      long killAt = System.currentTimeMillis() + random.nextInt(2 * MEAN_MILLIS_BETWEEN_KILLS);
      do {
        await("burst");
        long elapsed = System.currentTimeMillis() - start;
        if (elapsed >= millis * (footprints.size() + 1) / SAMPLES) {
          sample(elapsed);
        }
      } while (System.currentTimeMillis() < killAt);
      killAndReplace();
    }
    conclude();
  }

  /** One time in three, a second rank dies while the others deal with the first. */
  private void killAndReplace() throws Exception {
    killedAtMillis.clear();
    int mortals = ranks.length - 1;
    int first = random.nextInt(mortals);
    Thread.sleep(random.nextInt(SoakRank.BURST_MILLIS));
    kill(first);
    if (random.nextInt(3) == 0) {
      Thread.sleep(random.nextInt(300));
      kill((first + random.nextInt(1, mortals)) % mortals);
    }
    for (int rank : killedAtMillis.keySet()) {
      start(rank);
    }
    await("joined");
  }

  private void kill(int rank) throws InterruptedException {
    killedAtMillis.put(rank, System.currentTimeMillis());
    ranks[rank].toHandle().destroyForcibly();
    ranks[rank].waitFor();
    kills++;
  }

  private void start(int rank) throws IOException {
    List<String> command =
        new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A heap of fixed size, so that any growth is Tutti's or the JVM's own.
    command.addAll(List.of("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"));
    command.add("-XX:TrimNativeHeapInterval=5000"); // What the compiler has freed is no growth.
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "SoakRank", pauseMillis));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("TUTTI_RANK", Integer.toString(rank));
    builder.environment().put("TUTTI_SIZE", Integer.toString(ranks.length));
    builder.environment().putIfAbsent("TUTTI_RENDEZVOUS", meeting.toUri().toString());
    Process process = builder.start();
    ranks[rank] = process;
    Thread.ofPlatform()
        .daemon()
        .start(() -> process.inputReader().lines().forEach(l -> reports.add(new Report(rank, l))));
  }

  /** Takes in reports until the rank that never dies gives this one. */
  private void await(String event) throws InterruptedException {
    long deadline = System.nanoTime() + SECONDS.toNanos(HANG_SECONDS);
    while (System.nanoTime() - deadline < 0) {
      Report report = reports.poll(1, SECONDS);
      if (report != null) {
        note(report);
        if (report.rank() == ranks.length - 1 && report.event().equals(event)) {
          return;
        }
        continue;
      }
      for (Process rank : ranks) {
        check(rank.isAlive(), "A rank ended by itself: " + rank);
      }
    }
    throw new AssertionError("A hang: no '" + event + "' for " + HANG_SECONDS + " s");
  }

  private void note(Report report) {
    switch (report.event()) {
      case "joined", "WARNING:" -> {}
      case "burst" -> {
        calls += report.rank() == ranks.length - 1 ? report.number(1) : 0;
        elements += report.number(2);
      }
      case "lost" -> {
        Long killedAt = killedAtMillis.get((int) report.number(1));
        check(killedAt != null, "A live rank was blamed: " + report);
        millisToNotice.add(report.number(2) - killedAt);
      }
      default -> IO.println("[" + report.rank() + "] " + report.line());
    }
  }

  private void sample(long elapsedMillis) throws IOException {
    Footprint now = Footprint.of(ranks[ranks.length - 1]);
    footprints.add(now);
    System.out.printf(
        "%6.1f %6d %10d %8d %12d %8d %9d%n",
        elapsedMillis / 60e3,
        kills,
        calls,
        now.residentKib() >> 10,
        now.descriptors(),
        now.threads(),
        now.mappings());
  }

  private void conclude() {
    Collections.sort(millisToNotice);
    System.out.printf(
        "%d calls, %d elements checked, none wrong. %d kills, named after %d ms (median), %d ms (most).%n",
        calls,
        elements,
        kills,
        millisToNotice.get(millisToNotice.size() / 2),
        millisToNotice.getLast());
    // The first quarter is the compiler's, and a sample may catch a call's own buffers.
    long early = leastResidentKib(SAMPLES / 4, SAMPLES / 2);
    long late = leastResidentKib(SAMPLES * 3 / 4, SAMPLES);
    check(late < 1.15 * early, "Resident memory grew from " + early + " to " + late + " KiB");
  }

  private long leastResidentKib(int from, int to) {
    return Collections.min(
        footprints.subList(from, to).stream().map(Footprint::residentKib).toList());
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  private void end() throws Exception {
    for (Process rank : ranks) {
      if (rank != null) {
        rank.toHandle().destroyForcibly();
        rank.waitFor();
      }
    }
    try (Stream<Path> files = Files.walk(meeting)) {
      for (Path file : files.sorted(Collections.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
