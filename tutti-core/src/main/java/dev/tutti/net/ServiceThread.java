package dev.tutti.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Selector;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A daemon thread that owns a selector. It is not virtual, because ranks that spin on virtual
 * threads could starve it.
 */
public final class ServiceThread {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  /** One selection, and the work that it finds. */
  public interface Turn {
    void run() throws IOException;
  }

  private final String name;
  private final Selector selector;
  private volatile @Nullable Thread thread;
  private volatile boolean stopped;

  public ServiceThread(String name, Selector selector) {
    this.name = name;
    this.selector = selector;
  }

  /** Repeats a turn until it is stopped, then cleans up and closes the selector. */
  public void start(Turn turn, Runnable cleanUp) {
    Thread made = new Thread(() -> run(turn, cleanUp), name);
    made.setDaemon(true);
    thread = made;
    made.start();
  }

  private void run(Turn turn, Runnable cleanUp) {
    try (selector) {
      try {
        while (!stopped) {
          turn.run();
        }
      } finally {
        cleanUp.run();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the thread after its current turn, and waits for that. */
  public void stop() {
    stopped = true;
    selector.wakeup();
    Thread running = thread;
    if (running != null && !running.equals(Thread.currentThread())) {
      try {
        running.join(STOP_TIMEOUT);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
