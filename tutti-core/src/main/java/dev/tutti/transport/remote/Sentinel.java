package dev.tutti.transport.remote;

import dev.tutti.net.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The background thread that serves the links which no driver is using, and all links while a
 * driver sleeps. So a rank answers its peers' questions while it computes, and is woken by their
 * messages.
 *
 * <p>A watched socket costs each arrival a wake-up, so a link in use is left alone until it is
 * idle.
 */
final class Sentinel {
  private static final long TICK_MILLIS = 20;

  private static final class Watch {
    final Link link;
    final List<SelectionKey> keys = new ArrayList<>();
    boolean active;

    Watch(Link link) {
      this.link = link;
    }
  }

  private record Socket(Watch watch, int stream) {}

  private final Selector selector;
  private final @Nullable FabricPoller fabric;
  private final Thread thread;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Watch> watches = new HashMap<>();
  private final AtomicInteger sleepers = new AtomicInteger();
  private long lastTick = System.nanoTime();

  Sentinel(int rank, @Nullable FabricPoller fabric) throws IOException {
    this.fabric = fabric;
    selector = Selector.open();
    thread =
        Thread.ofPlatform()
            .daemon()
            .inheritInheritableThreadLocals(false)
            .name("tutti-sentinel-" + rank)
            .start(this::run);
  }

  void execute(Runnable task) {
    tasks.add(task);
    rouse();
  }

  /** Has it look again at what it should watch. */
  void rouse() {
    if (fabric != null) {
      fabric.expectNews();
    }
    selector.wakeup();
  }

  void countSleeper(boolean asleep) {
    sleepers.addAndGet(asleep ? 1 : -1);
    if (asleep) {
      rouse();
    }
  }

  void watch(Link link, int stream, Wire wire) {
    execute(
        () -> {
          Watch watch = watches.computeIfAbsent(link.peer, _ -> new Watch(link));
          try {
            watch.keys.add(wire.socket().register(selector, 0, new Socket(watch, stream)));
          } catch (ClosedChannelException ended) {
            return;
          }
          watch.active = true;
          link.serve();
        });
  }

  /** Watches a link from now on, if it is connected. */
  void takeOver(Link link) {
    execute(
        () -> Optional.ofNullable(watches.get(link.peer)).ifPresent(watch -> watch.active = true));
  }

  void takeOverAll() {
    execute(
        () ->
            watches
                .values()
                .forEach(
                    watch -> {
                      watch.link.wasDriven();
                      watch.link.serve();
                      watch.active = true;
                    }));
  }

  private void run() {
    while (selector.isOpen()) {
      watchUntilThrown();
    }
  }

  private void watchUntilThrown() {
    try {
      while (true) {
        boolean watchesAll = review();
        if (fabric == null) {
          selector.select(this::serve, watchesAll ? 0 : TICK_MILLIS);
        } else {
          select(fabric.poll(sleepers.get() > 0));
        }
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
      }
    } catch (ClosedSelectorException closed) {
      // That is how it is told to end.
    } catch (IOException | RuntimeException | Error e) {
      // Peers take the broken links for this rank's death, which is better than waiting for it.
      watches
          .values()
          .forEach(
              watch ->
                  watch.link.end(
                      RemoteGroup.Loss.Kind.SILENCE, "this rank's network thread failed: " + e));
      // It goes on, since it is also the thread that tells this rank's groups of the losses.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
    }
  }

  /** A selector counts in milliseconds. */
  private void select(long nanos) throws IOException {
    long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
    if (millis > 0) {
      selector.select(this::serve, millis);
    } else if (selector.selectNow(this::serve) == 0 && tasks.isEmpty()) {
      LockSupport.parkNanos(nanos);
    }
  }

  private void serve(SelectionKey key) {
    Watch watch = ((Socket) key.attachment()).watch();
    watch.link.serve();
    watch.active = !watch.link.wasDriven() || !watch.link.isFlushed();
  }

  /** Sets each socket's interest, and returns whether all are watched. */
  private boolean review() {
    long now = System.nanoTime();
    boolean ticked = now - lastTick >= TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);
    lastTick = ticked ? now : lastTick;
    boolean watchesAll = true;
    for (Watch watch : watches.values()) {
      if (!watch.active && (sleepers.get() > 0 || (ticked && !watch.link.wasDriven()))) {
        watch.active = true;
        watch.link.serve(); // TLS may hold bytes that the selector knows nothing of.
      }
      watchesAll &= watch.active;
      watch.keys.forEach(this::setInterest);
    }
    return watchesAll;
  }

  private void setInterest(SelectionKey key) {
    Socket socket = (Socket) key.attachment();
    int writing = socket.watch().link.isFlushed(socket.stream()) ? 0 : SelectionKey.OP_WRITE;
    try {
      key.interestOps(socket.watch().active ? SelectionKey.OP_READ | writing : 0);
    } catch (CancelledKeyException ended) {
      // Its stream is closed.
    }
  }

  /** Ends the thread, and waits for it. */
  void close() {
    boolean interrupted = Thread.interrupted();
    try {
      selector.close();
      thread.join();
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
