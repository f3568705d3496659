package dev.tutti.bootstrap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Ranks meet in a directory, where each leaves a file for each round. A rank's n-th use of the
 * directory meets the others' n-th, so a program may connect more than once.
 */
public final class FileRendezvous implements Rendezvous {
  private static final long FIRST_NAP_NANOS = 100_000;
  private static final long MAX_NAP_NANOS = 20_000_000;

  private final Path directory;
  private final int rank;
  private final int size;
  private final Duration timeout;
  private final int generation;
  private int round;

  public FileRendezvous(Path directory, int rank, int size, Duration timeout) throws IOException {
    this.directory = Files.createDirectories(directory);
    this.rank = rank;
    this.size = size;
    this.timeout = timeout;
    int unused = 0;
    while (!directory.resolve(unused + ".seat." + rank).toFile().createNewFile()) {
      unused++;
    }
    generation = unused;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<byte[]> allGather(byte[] payload) throws IOException {
    round++;
    Path draft = Files.write(directory.resolve(generation + ".draft." + rank), payload);
    Files.move(draft, fileOf(rank), StandardCopyOption.ATOMIC_MOVE);
    long start = System.nanoTime();
    List<byte[]> payloads = new ArrayList<>();
    while (payloads.size() < size) {
      long waited = System.nanoTime() - start;
      if (Files.exists(fileOf(payloads.size()))) {
        payloads.add(Files.readAllBytes(fileOf(payloads.size())));
      } else if (waited >= timeout.toNanos()) {
        int[] absent =
            IntStream.range(0, size).filter(each -> !Files.exists(fileOf(each))).toArray();
        throw Rendezvous.absence(rank, absent, timeout, directory.toString());
      } else if (Thread.currentThread().isInterrupted()) {
        throw new IOException("interrupted");
      } else {
        LockSupport.parkNanos(Math.clamp(waited / 16, FIRST_NAP_NANOS, MAX_NAP_NANOS));
      }
    }
    return payloads;
  }

  private Path fileOf(int member) {
    return directory.resolve(generation + "." + round + "." + member);
  }
}
