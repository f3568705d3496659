package dev.tutti.bootstrap;

import dev.tutti.PeerFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Where ranks that are threads of one JVM meet. */
public final class ThreadMeeting {
  private final int size;
  private final Duration timeout;
  private final List<byte[][]> rounds = new ArrayList<>();
  private int failedRank = -1;

  public ThreadMeeting(int size, Duration timeout) {
    this.size = size;
    this.timeout = timeout;
  }

  public Rendezvous seat(int rank) {
    return new Rendezvous() {
      private int round;

      @Override
      public int rank() {
        return rank;
      }

      @Override
      public int size() {
        return size;
      }

      @Override
      public boolean isPrivate() {
        return true;
      }

      @Override
      public List<byte[]> allGather(byte[] payload) throws IOException {
        return meet(rank, round++, payload);
      }
    };
  }

  /** Frees the ranks that wait for one that will not come. */
  public synchronized void giveUpOn(int rank) {
    failedRank = failedRank < 0 ? rank : failedRank;
    notifyAll();
  }

  private synchronized List<byte[]> meet(int rank, int round, byte[] payload) throws IOException {
    if (round == rounds.size()) {
      rounds.add(new byte[size][]);
    }
    byte[][] payloads = rounds.get(round);
    payloads[rank] = payload;
    long start = System.nanoTime();
    while (Arrays.asList(payloads).contains(null)) {
      long leftNanos = timeout.toNanos() - (System.nanoTime() - start);
      if (failedRank >= 0) {
        throw new PeerFailedException(
            "Rank " + failedRank + " failed as the job started.", failedRank);
      }
      if (leftNanos <= 0) {
        int[] absent = IntStream.range(0, size).filter(each -> payloads[each] == null).toArray();
        throw Rendezvous.absence(rank, absent, timeout, "start-up");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("interrupted", e);
      }
    }
    notifyAll();
    return List.of(payloads);
  }
}
