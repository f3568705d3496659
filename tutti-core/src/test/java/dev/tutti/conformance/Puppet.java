package dev.tutti.conformance;

import static java.util.stream.Collectors.joining;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.bootstrap.Launch;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.config.Variables;
import dev.tutti.os.Host;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/**
 * A rank that does what {@link Ranks} tells it on stdin. It answers each order with one line: a
 * result, or the exception's class, the ranks that it names and its message.
 */
final class Puppet {
  static final String ANSWER = "= ";

  private final List<CompletableFuture<?>> futures = new ArrayList<>();
  private final List<FileInputStream> hoard = new ArrayList<>();
  private Communicator comm;
  private Placement placement;
  private Span placed;

  private Puppet() {}

  /** At the end of its input it returns, and closes nothing. */
  static void main() {
    Puppet puppet = new Puppet();
    for (String line; (line = IO.readln()) != null; ) {
      String[] words = line.split(" ", -1);
      int[] numbers = Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray();
      Object answer;
      try {
        answer = puppet.obey(words[0], numbers);
      } catch (Exception e) {
        answer = describe(e);
      }
      IO.println(ANSWER + answer);
    }
  }

  private Object obey(String order, int[] numbers) throws Exception {
    switch (order) {
      case "sum" -> {
        return sum(numbers.length > 0 ? comm.withTimeout(Duration.ofMillis(numbers[0])) : comm);
      }
      case "shrink" -> {
        comm = comm.shrink(numbers);
        return Arrays.toString(comm.parentRanks());
      }
      case "neighbours" -> {
        return comm.localSize();
      }
      case "quota" -> {
        return Host.quota();
      }
      case "await-futures" -> {
        return futures.stream()
            .map(future -> future.handle((_, thrown) -> describe(thrown)).join())
            .collect(joining(" | "));
      }
      case "connect-and-list-files" -> {
        Set<String> files = new TreeSet<>();
        connectInRounds(
            (meeting, _) -> {
              meeting.allGather(
                  new byte[0]); // So that no peer is between making a file and unlinking it.
              files.addAll(temporaryFiles());
            });
        return files;
      }
      case "connect" -> comm = Tutti.connect();
      case "connect-and-die" -> connectInRounds((_, round) -> dieIf(round == numbers[0]));
      case "connect-and-die-with-a-file" -> dieOnceAFileIsPublished(numbers[0]);
      case "loop" -> loop();
      case "start-futures" -> startFutures();
      case "collectives" -> RankProgram.runCollectives(comm);
      case "split" -> comm.split(0, 0).close();
      case "close" -> comm.close();
      case "deny-process-vm-readv" -> Seccomp.denyProcessVmReadv();
      case "use-up-descriptors" -> useUpDescriptors();
      default -> throw new AssertionError(order);
    }
    return "ok";
  }

  /** Every element of a long all-reduce must come to the group's size. */
  private Object sum(Communicator comm) throws Exception {
    int[] ones = new int[50_000];
    Arrays.fill(ones, 1);
    if (System.getenv(Placement.VARIABLE) == null) {
      comm.allReduce(ones, ReduceOp.SUM);
    } else {
      sumInPlacement(comm, Span.of(ones));
    }
    return Arrays.stream(ones).distinct().mapToObj(Integer::toString).collect(joining(" and "));
  }

  private void sumInPlacement(Communicator comm, Span values) throws Exception {
    if (placement == null) {
      Class<?> named = Class.forName(System.getenv(Placement.VARIABLE));
      placement = (Placement) named.getConstructor(Communicator.class).newInstance(comm);
      placed = placement.allocate((int) values.segment().byteSize()).as(values.type());
    }
    placement.copy(values, placed);
    comm.allReduce(placed, ReduceOp.SUM);
    placement.copy(placed, values);
  }

  private void loop() throws Exception {
    IO.println(ANSWER + sum(comm));
    while (true) {
      if (!sum(comm).equals(Integer.toString(comm.size()))) {
        throw new IllegalStateException("a wrong sum");
      }
    }
  }

  private void startFutures() {
    futures.add(comm.async().barrier().toFuture());
    futures.add(comm.async().allReduce(Span.of(new int[9]), ReduceOp.MAX).toFuture());
    futures.add(comm.async().receive(Span.of(new int[1]), Communicator.ANY_RANK, 0).toFuture());
  }

  private interface BeforeRound {
    void run(Rendezvous meeting, int round) throws IOException;
  }

  /** Connects as usual, with a look in before each round of the rendezvous. */
  private void connectInRounds(BeforeRound beforeRound) throws IOException {
    try (Rendezvous meeting = Launch.rendezvous(new Variables(System.getenv()), Suite.PATIENCE)) {
      int[] round = {0};
      Tutti.AllGather watched =
          payload -> {
            beforeRound.run(meeting, ++round[0]);
            return meeting.allGather(payload);
          };
      comm = Tutti.builder().bootstrap(meeting.rank(), meeting.size(), watched).connect();
    }
  }

  /** Each file is listed for two rounds: that which publishes its name, and the next. */
  private void dieOnceAFileIsPublished(int number) throws IOException {
    int[] sightings = {0};
    connectInRounds((_, _) -> dieIf(!temporaryFiles().isEmpty() && ++sightings[0] == 2 * number));
  }

  private static void dieIf(boolean now) {
    if (now) {
      Runtime.getRuntime().halt(137);
    }
  }

  private static List<String> temporaryFiles() {
    return Stream.of("/dev/shm", System.getProperty("java.io.tmpdir"))
        .flatMap(directory -> Arrays.stream(new File(directory).list()))
        .filter(name -> name.startsWith("tutti-"))
        .toList();
  }

  private void useUpDescriptors() {
    try {
      while (true) {
        hoard.add(new FileInputStream("/dev/null"));
      }
    } catch (IOException noneLeft) {
      // That was the aim.
    }
  }

  private static String describe(Throwable thrown) {
    if (thrown instanceof CompletionException) {
      return describe(thrown.getCause());
    }
    int[] named =
        switch (thrown) {
          case PeerFailedException failure -> new int[] {failure.rank()};
          case TuttiTimeoutException timeout -> timeout.absentRanks();
          default -> new int[0];
        };
    return "%s%s %s"
        .formatted(thrown.getClass().getSimpleName(), Arrays.toString(named), thrown.getMessage())
        .replace('\n', ' ');
  }
}
