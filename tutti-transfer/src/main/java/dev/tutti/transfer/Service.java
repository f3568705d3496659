package dev.tutti.transfer;

import dev.tutti.net.ServiceThread;
import dev.tutti.net.Wire;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An agent's thread. It serves connections, deadlines, and the fabrics while no caller does. */
final class Service {
  private static final long MAX_TICK_NANOS = 250_000_000;

  /** Polls of the fabrics for each look at the sockets, which is a system call. */
  private static final int POLLS_IN_A_TURN = 64;

  private final Monitor monitor;
  private final Collection<Fabric> fabrics;
  private final long tickNanos;
  private final Selector selector = Selector.open();
  private final ServiceThread thread;
  private final Set<Connection> due = new LinkedHashSet<>();
  private final Set<Connection.Party> parties = new LinkedHashSet<>();
  private long lastTickNanos = System.nanoTime();
  private boolean dozing;

  Service(String name, Monitor monitor, Collection<Fabric> fabrics, long timeoutNanos)
      throws IOException {
    this.monitor = monitor;
    this.fabrics = fabrics;
    tickNanos = Math.clamp(timeoutNanos / 4, Fabric.NAP_NANOS, MAX_TICK_NANOS);
    thread = new ServiceThread("tutti-agent-" + name, selector);
    thread.start(this::turn, this::endAll);
  }

  SelectionKey watch(Wire wire, Connection connection, Connection.Party party) throws IOException {
    SelectionKey key = wire.socket().register(selector, SelectionKey.OP_READ, connection);
    parties.add(party);
    revisit(connection);
    return key;
  }

  /** Has a connection served soon, whatever the selector says. */
  void revisit(Connection connection) {
    due.add(connection);
    wake();
  }

  void wake() {
    dozing = false;
    selector.wakeup();
  }

  /** Makes sure that the fabrics are looked at soon, mostly with no system call. */
  void attendFabrics() {
    if (dozing) {
      wake();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The peer that is polled for may need this core.
  private void turn() throws IOException {
    long restNanos = work();
    if (restNanos > 0) {
      selector.select(Math.ceilDiv(restNanos, 1_000_000));
    } else {
      Thread.yield();
      selector.selectNow();
    }
  }

  /** Returns how long the thread may then rest. */
  private long work() {
    synchronized (monitor) {
      selector.selectedKeys().forEach(key -> due.add((Connection) key.attachment()));
      selector.selectedKeys().clear();
      List<Connection> serving = List.copyOf(due);
      due.clear();
      serving.forEach(Connection::serve);

      long now = System.nanoTime();
      if (now - lastTickNanos >= tickNanos) {
        lastTickNanos = now;
        List.copyOf(parties).stream().filter(party -> !party.tick(now)).forEach(parties::remove);
      }
      long restNanos = due.isEmpty() ? tickNanos : 0;
      for (Fabric fabric : fabrics) {
        long allowed = fabric.restNanos(now);
        for (int polls = allowed == 0 ? POLLS_IN_A_TURN : 1; polls > 0; polls--) {
          fabric.progress();
        }
        restNanos = Math.min(restNanos, allowed);
      }
      dozing = restNanos > Fabric.NAP_NANOS;
      return restNanos;
    }
  }

  /** With this thread gone nobody would keep the deadlines, so nothing may go on waiting. */
  private void endAll() {
    synchronized (monitor) {
      List.copyOf(parties).forEach(party -> party.onEnd("this agent has stopped"));
    }
  }

  /** Ends every connection. The caller must not have the lock. */
  void stop() {
    thread.stop();
  }
}
