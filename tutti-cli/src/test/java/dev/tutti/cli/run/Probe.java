package dev.tutti.cli.run;

import dev.tutti.DataType;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The program that the tests launch. Its first argument says what to do. */
final class Probe {
  static final String NAME = "dev.tutti.cli.run.Probe";
  static final String ARGUMENTS = "-cp \"$CLASSES\" " + NAME;

  private static final String RANK = System.getenv("TUTTI_RANK");

  private Probe() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "echo" ->
          IO.println(DataType.INT8 + " " + System.getProperty("p") + " " + List.of(args));
      case "pid" -> IO.println(ProcessHandle.current().pid());
      case "environment" -> System.getenv().forEach((key, value) -> IO.println(key + "=" + value));
      case "rendezvous" -> useRendezvous();
      case "status" -> Files.copy(Path.of("/proc/self/status"), System.out);
      case "read" -> IO.println(IO.readln());
      case "chatter" -> chatter(Long.parseLong(args[1]));
      case "sleep" -> sleep();
      case "fail" -> failAmongStubbornPeers();
      case "outlive" -> outliveAKilledPeer();
      case "detach" -> IO.print(spawn().pid());
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void useRendezvous() throws IOException {
    Path directory = Path.of(URI.create(System.getenv("TUTTI_RENDEZVOUS")));
    Files.createFile(Files.createDirectory(directory.resolve(RANK)).resolve("file"));
    IO.println(directory);
    IO.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)));
  }

  /** Writes each line in pieces, which an inherited stream would mix with other ranks'. */
  private static void chatter(long lines) {
    for (long line = 0; line < lines; line++) {
      var stream = line % 2 == 0 ? System.out : System.err;
      stream.print(RANK.repeat(50));
      stream.print(RANK.repeat(50));
      stream.println();
    }
  }

  private static void sleep() throws Exception {
    Process child = spawn();
    IO.println(System.getenv("TUTTI_RENDEZVOUS"));
    child.waitFor();
    Thread.sleep(60_000);
  }

  /** Rank 0 lives on for longer than the launcher would allow by default. */
  private static void outliveAKilledPeer() throws Exception {
    if (RANK.equals("1")) {
      Files.createFile(Path.of("dying"));
      new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid()).start().waitFor();
    }
    awaitFile("dying");
    Thread.sleep(1_500);
    IO.println("still here");
  }

  /**
   * Rank 1 fails and orphans a child. Rank 0 tells of it and fails later. Rank 2 ignores SIGTERM.
   */
  private static void failAmongStubbornPeers() throws Exception {
    IO.println(ProcessHandle.current().pid() + "\n" + spawn().pid());
    if (RANK.equals("2")) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitFile("never")));
    } else if (RANK.equals("0")) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(9)));
    }
    Files.createSymbolicLink(Path.of(RANK), Path.of("/proc/" + ProcessHandle.current().pid()));
    switch (RANK) {
      case "0" -> {
        awaitFile("failing");
        while (Files.exists(Path.of("1"))) {
          Thread.sleep(10);
        }
        System.err.println("my peer is gone");
        awaitFile("never");
      }
      case "1" -> {
        awaitFile("0");
        awaitFile("2");
        Files.createFile(Path.of("failing"));
        System.exit(7);
      }
      default -> awaitFile("never");
    }
  }

  private static Process spawn() throws IOException {
    return new ProcessBuilder("sleep", "60").inheritIO().start();
  }

  private static void awaitFile(String name) {
    for (int tries = 0; tries < 6_000 && !Files.exists(Path.of(name)); tries++) {
      LockSupport.parkNanos(10_000_000);
    }
  }
}
