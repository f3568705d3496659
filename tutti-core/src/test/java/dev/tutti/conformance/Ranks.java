package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.FreePort;
import dev.tutti.Kill;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A job of real processes and no launcher, each a {@link Puppet} that a test gives orders to. */
public final class Ranks implements AutoCloseable {
  /** One process. */
  public static final class Rank {
    private final Process process;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> log = new LinkedBlockingQueue<>();

    private Rank(Process process) {
      this.process = process;
      Thread.ofPlatform().daemon().start(() -> process.inputReader().lines().forEach(this::sort));
    }

    private void sort(String line) {
      if (line.startsWith(Puppet.ANSWER)) {
        answers.add(line.substring(Puppet.ANSWER.length()));
      } else {
        log.add(line);
      }
    }

    public long pid() {
      return process.pid();
    }

    public void tell(String order) throws IOException {
      BufferedWriter input = process.outputWriter();
      input.write(order + "\n");
      input.flush();
    }

    public String answer() throws InterruptedException {
      return next(answers);
    }

    public String ask(String order) throws IOException, InterruptedException {
      tell(order);
      return answer();
    }

    /** Waits for a line that holds a text, among those that are no answers. */
    public String awaitLog(String text) throws InterruptedException {
      String line = next(log);
      return line.contains(text) ? line : awaitLog(text);
    }

    private String next(BlockingQueue<String> lines) throws InterruptedException {
      String line = lines.poll(Suite.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(line)
          .as("a line from %s, which has said %s %s", process, answers, log)
          .isNotNull();
      return line;
    }

    /** Sends a signal, such as {@code STOP}. */
    public void signal(String name) throws IOException, InterruptedException {
      Kill.signal(name, pid());
    }

    public void kill() {
      process.toHandle().destroyForcibly();
      process.onExit().join();
    }

    /** Lets its main method return, and returns its status. */
    public int exit() throws IOException, InterruptedException {
      process.outputWriter().close();
      return process.waitFor();
    }
  }

  private final Rank[] ranks;
  private final Path directory;
  private final Map<String, String> variables = new HashMap<>();
  private final IntFunction<List<String>> wrappers;

  public Ranks(int size, Path directory, Map<String, String> settings) throws IOException {
    this(size, directory, settings, _ -> List.of());
  }

  /**
   * Starts the processes, which do not connect yet.
   *
   * @param directory their temporary directory
   * @param wrappers for each rank, the words that go before {@code java}
   */
  public Ranks(
      int size, Path directory, Map<String, String> settings, IntFunction<List<String>> wrappers)
      throws IOException {
    ranks = new Rank[size];
    this.directory = directory;
    this.wrappers = wrappers;
    variables.put("MASTER_PORT", Integer.toString(FreePort.pick()));
    variables.put("MASTER_ADDR", "127.0.0.1");
    variables.put("WORLD_SIZE", Integer.toString(size));
    variables.put("TUTTI_SECRET", directory.toString());
    variables.put("TUTTI_TIMEOUT", 2 * Suite.PATIENCE.toSeconds() + "s");
    variables.putAll(settings);
    for (int rank = 0; rank < size; rank++) {
      start(rank);
    }
  }

  /** Starts a process for a rank that has none, or whose process has ended. */
  public void start(int rank) throws IOException {
    List<String> command = new ArrayList<>(wrappers.apply(rank));
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + directory,
            "-Djava.rmi.server.hostname=127.0.0.1",
            "-cp",
            System.getProperty("java.class.path"),
            Puppet.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(variables);
    builder.environment().put("RANK", Integer.toString(rank));
    ranks[rank] = new Rank(builder.start());
  }

  public Rank get(int rank) {
    return ranks[rank];
  }

  public int[] allBut(int rank) {
    return IntStream.range(0, ranks.length).filter(each -> each != rank).toArray();
  }

  /** Connects all, and checks that they can add up. */
  public void connect() throws IOException, InterruptedException {
    assertThat(askAll("connect")).containsOnly("ok");
    assertThat(askAll("sum")).containsOnly(Integer.toString(ranks.length));
  }

  public void tell(String order, int... some) throws IOException {
    for (int rank : some) {
      ranks[rank].tell(order);
    }
  }

  public List<String> answers(int... some) throws InterruptedException {
    List<String> answers = new ArrayList<>();
    for (int rank : some) {
      answers.add(ranks[rank].answer());
    }
    return answers;
  }

  public List<String> ask(String order, int... some) throws IOException, InterruptedException {
    tell(order, some);
    return answers(some);
  }

  public List<String> askAll(String order) throws IOException, InterruptedException {
    return ask(order, IntStream.range(0, ranks.length).toArray());
  }

  /** Asserts that each answer is an exception of a class that names one rank, with these texts. */
  public static void assertBlame(List<String> answers, Class<?> type, int rank, String... texts) {
    assertThat(answers)
        .isNotEmpty()
        .allSatisfy(
            answer ->
                assertThat(answer)
                    .startsWith(type.getSimpleName() + "[" + rank + "]")
                    .containsIgnoringCase("rank " + rank)
                    .matches(
                        text -> Arrays.stream(texts).allMatch(text::contains),
                        "holds " + List.of(texts)));
  }

  @Override
  public void close() {
    for (Rank rank : ranks) {
      rank.kill();
    }
  }
}
