package dev.tutti.stress;

import static dev.tutti.stress.Pair.GIVING;
import static dev.tutti.stress.Pair.LENDING;
import static dev.tutti.stress.Pair.LONG;
import static dev.tutti.stress.Pair.SHORT;
import static dev.tutti.stress.Pair.receive;
import static dev.tutti.stress.Pair.send;
import static dev.tutti.stress.Pair.tryReceive;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.tutti.transport.Channel;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** Each way in which a slot passes from one core to another. */
public final class Rings {
  /** Enough to use every slot again. */
  private static final int MESSAGES = 24;

  private Rings() {}

  /** A message that is seen at all is seen whole. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "Not there yet")
  @Outcome(id = "1", expect = ACCEPTABLE, desc = "Whole")
  @Outcome(expect = FORBIDDEN, desc = "Torn")
  @State
  public static class Publication {
    private final Pair pair = new Pair(GIVING);

    @Actor
    public void sender() {
      send(pair.left, 1, LONG);
    }

    @Actor
    public void receiver(I_Result result) {
      result.r1 = tryReceive(pair.right, LONG);
    }
  }

  /** Ranks that take turns write each reply over the message that they have just read. */
  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Every message was right")
  @Outcome(expect = FORBIDDEN, desc = "So many were wrong at each end")
  @State
  public static class Echo {
    private final Pair pair = new Pair(GIVING);

    @Actor
    public void asker(II_Result result) {
      for (int number = 1; number < MESSAGES; number += 2) {
        send(pair.left, number, LONG);
        result.r1 += wrong(pair.left, number + 1, LONG);
      }
    }

    @Actor
    public void answerer(II_Result result) {
      for (int number = 1; number < MESSAGES; number += 2) {
        result.r2 += wrong(pair.right, number, LONG);
        send(pair.right, number + 1, LONG);
      }
    }
  }

  /** Ranks that send at once, as in a short all-reduce, swap their slots and poll atomically. */
  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Every message was right")
  @Outcome(expect = FORBIDDEN, desc = "So many were wrong at each end")
  @State
  public static class Gifts {
    private final Pair pair = new Pair(GIVING);

    @Actor
    public void left(II_Result result) {
      result.r1 = exchange(pair.left, 1, 2);
    }

    @Actor
    public void right(II_Result result) {
      result.r2 = exchange(pair.right, 2, 1);
    }

    private static int exchange(Channel channel, int first, int peersFirst) {
      int wrong = 0;
      for (int step = 0; step < MESSAGES; step += 2) {
        send(channel, first + step, SHORT);
        wrong += wrong(channel, peersFirst + step, SHORT);
      }
      return wrong;
    }
  }

  /** A sender that lends its slots writes in none before the receiver has finished with it. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "Every message was right")
  @Outcome(expect = FORBIDDEN, desc = "So many were wrong")
  @State
  public static class Returns {
    private final Pair pair = new Pair(LENDING);

    @Actor
    public void sender() {
      for (int number = 1; number <= MESSAGES; number++) {
        send(pair.left, number, LONG);
      }
    }

    @Actor
    public void receiver(I_Result result) {
      for (int number = 1; number <= MESSAGES; number++) {
        result.r1 += wrong(pair.right, number, LONG);
      }
    }
  }

  private static int wrong(Channel channel, int expected, int bytes) {
    return receive(channel, bytes) == expected ? 0 : 1;
  }
}
