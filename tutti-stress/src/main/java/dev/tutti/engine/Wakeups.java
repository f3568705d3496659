package dev.tutti.engine;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.tutti.stress.Pair;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import dev.tutti.transport.Links;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A rank that goes to sleep, against one that has news for it. */
public final class Wakeups {
  private Wakeups() {}

  /** An abort, or a caller that wants the engine, is posted atomically and is never slept past. */
  @JCStressTest
  @Outcome(
      id = {"true, true", "true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "Seen, or rung")
  @Outcome(expect = FORBIDDEN, desc = "Neither seen nor rung")
  @State
  public static class FencedNews {
    private final Doorbell bell = new Pair(Pair.LENDING).rightBell;
    private final Waiter waiter = waiter(bell);
    private final AtomicBoolean news = new AtomicBoolean();

    @Actor
    public void poster() {
      news.compareAndSet(false, true);
      bell.ring();
    }

    @Actor
    public void sleeper(ZZ_Result result) {
      waiter.sleep(0);
      result.r1 = news.getAcquire();
    }

    @Arbiter
    public void afterwards(ZZ_Result result) {
      result.r2 = !bell.isAnnounced();
    }
  }

  /**
   * A sender uses no fence, so its ring can be missed. A sleeper that is rung finds the message.
   */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "1, 1"},
      expect = ACCEPTABLE,
      desc = "Found")
  @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Not found, and rung later")
  @Outcome(id = "0, 1", expect = ACCEPTABLE_INTERESTING, desc = "Missed, for the first short sleep")
  @Outcome(expect = FORBIDDEN, desc = "Torn, or rung before it could be found")
  @State
  public static class Message {
    private final Pair pair = new Pair(Pair.GIVING);
    private final Waiter waiter = waiter(pair.rightBell);

    @Actor
    public void sender() {
      Pair.send(pair.left, 1, Pair.SHORT);
    }

    @Actor
    public void sleeper(II_Result result) {
      waiter.sleep(0);
      boolean rung = !pair.rightBell.isAnnounced();
      int found = Pair.tryReceive(pair.right, Pair.SHORT);
      result.r1 = rung && found == Pair.NONE ? Pair.TORN : found;
    }

    @Arbiter
    public void afterwards(II_Result result) {
      result.r2 = pair.rightBell.isAnnounced() ? 1 : 0;
    }
  }

  /** Once a sleep is announced, a message ends it, whether or not it has reached the kernel. */
  @JCStressTest(Mode.Termination)
  @Outcome(id = "TERMINATED", expect = ACCEPTABLE, desc = "Woken")
  @Outcome(expect = FORBIDDEN, desc = "Still asleep")
  @State
  public static class Futex {
    private final Pair pair = new Pair(Pair.GIVING);

    public Futex() {
      waiter(pair.rightBell).sleep(0);
    }

    @Actor
    public void sleeper() {
      while (pair.right.poll(0) == Channel.NONE) {
        pair.rightBell.sleep(Duration.ofHours(1).toNanos());
      }
    }

    @Signal
    public void sender() {
      Pair.send(pair.left, 1, Pair.SHORT);
    }
  }

  /** Returns a waiter whose first {@code sleep} only announces one. */
  private static Waiter waiter(Doorbell bell) {
    return new Waiter(new OnlyDoorbell(bell), true);
  }

  private record OnlyDoorbell(Doorbell doorbell) implements Links {
    @Override
    public Channel channel(Lane lane, int peer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int slotBytes(Lane lane) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean flush() {
      return false;
    }

    @Override
    public int unflushedPeer() {
      return -1;
    }

    @Override
    public void handOver() {}

    @Override
    public void setAsleep(boolean asleep) {}
  }
}
