package dev.tutti.cli.launchers;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.bootstrap.Launch;
import dev.tutti.bootstrap.MeetingPlace;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.config.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The program that the launchers start. Its argument names a scene. */
public final class LaunchedRank {
  private static final Variables ENVIRONMENT = new Variables(System.getenv());
  private static final Launch LAUNCH = Launch.detect(ENVIRONMENT);

  private LaunchedRank() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "meet" -> meet();
      case "restart" -> restart();
      case "absent" -> absent();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** Meets three times: with payloads of awkward sizes, and for two jobs that overlap. */
  private static void meet() throws IOException {
    boolean isPrivate;
    try (Rendezvous rendezvous = Launch.rendezvous(ENVIRONMENT, Duration.ofMinutes(1))) {
      isPrivate = rendezvous.isPrivate();
      for (int bytes : new int[] {0, 479, 5_000}) {
        List<byte[]> payloads = rendezvous.allGather(payload(rendezvous.rank(), bytes));
        for (int rank = 0; rank < rendezvous.size(); rank++) {
          if (!Arrays.equals(payloads.get(rank), payload(rank, bytes))) {
            throw new AssertionError("wrong payload of " + bytes + " from rank " + rank);
          }
        }
      }
    }
    try (Communicator first = Tutti.connect();
        Communicator second = Tutti.connect()) {
      long sum = first.allReduce(second.rank() + 1L, ReduceOp.SUM);
      second.barrier();
      // One write, which a launcher will not mix with another rank's.
      System.out.print(
          "rank %d of %d, sum %d, %s %s %s\n"
              .formatted(
                  first.rank(),
                  first.size(),
                  sum,
                  LAUNCH.launcher(),
                  MeetingPlace.choose(LAUNCH, ENVIRONMENT).protocol(),
                  isPrivate ? "private" : "open"));
    }
  }

  private static byte[] payload(int rank, int bytes) {
    byte[] payload = new byte[bytes + rank];
    new Random(rank).nextBytes(payload);
    return payload;
  }

  /** Fails once, after filling the store with keys. Then ranks come one by one, among the stale. */
  private static void restart() throws Exception {
    Path failed = Path.of("failed-once");
    if (Files.exists(failed)) {
      Thread.sleep(LAUNCH.rank() == 1 ? 0 : 300L * (LAUNCH.rank() + 1));
      meet();
    } else {
      try (Communicator comm = Tutti.connect()) {
        comm.barrier();
      }
      if (LAUNCH.rank() == 1) {
        Files.createFile(failed);
        System.exit(1);
      }
    }
  }

  /** All ranks meet once, so that none is merely slow. Rank 1 stays away from the next meeting. */
  private static void absent() throws Exception {
    Tutti.connect().close();
    Path reported = Path.of("reported");
    if (LAUNCH.rank() == 1) {
      while (!Files.exists(reported)) {
        Thread.sleep(50);
      }
      return;
    }
    try {
      Tutti.builder().timeout(Duration.ofSeconds(1)).connect().close();
    } catch (TuttiTimeoutException e) {
      System.out.println("absent " + Arrays.toString(e.absentRanks()) + " " + e.getMessage());
      Files.createFile(reported);
    }
  }
}
