package dev.tutti.spark;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskKilledException;

/**
 * Spark's all-gather, without its idle second. Spark sleeps that long between looks at the driver's
 * reply, and takes an interrupt as a cue to look at once. The call has a thread of its own, so that
 * those interrupts reach no other code, and so that it cannot swallow the one that kills the task.
 */
final class Barrier {
  private static final long FIRST_LOOK_MILLIS = 5;
  private static final long LAST_LOOK_MILLIS = 200;

  private Barrier() {}

  /** Returns the text that rank 0 gave. */
  static String textOfRankZero(BarrierTaskContext context, String own) {
    FutureTask<String[]> gathering = new FutureTask<>(() -> context.allGather(own));
    Thread gatherer =
        Thread.ofPlatform()
            .daemon()
            .name("tutti-barrier-" + context.taskAttemptId())
            .start(gathering);
    for (long millis = FIRST_LOOK_MILLIS;
        ;
        millis = Math.min(millis + millis / 4, LAST_LOOK_MILLIS)) {
      try {
        return gathering.get(millis, TimeUnit.MILLISECONDS)[0];
      } catch (TimeoutException notYet) {
        wakeIfAsleep(gatherer);
      } catch (InterruptedException killed) {
        throw new TaskKilledException();
      } catch (ExecutionException failed) {
        throw ExceptionUtils.asRuntimeException(failed.getCause());
      }
    }
  }

  private static void wakeIfAsleep(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    if (stack.length > 0 && stack[0].getMethodName().startsWith("sleep")) {
      thread.interrupt();
    }
  }
}
