package dev.tutti.store;

import dev.tutti.net.Listener;
import dev.tutti.net.ServiceThread;
import dev.tutti.net.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Serves a table to any number of clients, on one thread. A client has one request open at a time,
 * and each gets one answer. A null frame ends a request's wait, so the server keeps no timers.
 */
public final class StoreServer implements Backend {
  private static final long USUAL_LINGER_NANOS = 10_000_000_000L;

  private final Table table = new Table();
  private final Set<Client> clients = ConcurrentHashMap.newKeySet();
  private final Queue<Runnable> chores = new ConcurrentLinkedQueue<>();
  private final Selector selector = Selector.open();
  private final Listener listener;
  private final ServiceThread thread;
  private final URI uri;
  private volatile @Nullable InetAddress localAddress;

  public StoreServer(Endpoint endpoint) throws IOException {
    try {
      listener = endpoint.listen(this::admit);
    } catch (IOException e) {
      selector.close();
      throw e;
    }
    uri = endpoint.withPort(listener.port());
    thread = new ServiceThread("tutti-store-" + listener.port(), selector);
    thread.start(this::serve, () -> clients.forEach(Client::drop));
  }

  /** Returns the address with the port that was bound. */
  public URI uri() {
    return uri;
  }

  /** Returns an address at which a client reached this host; a loopback one only if all did. */
  public Optional<InetAddress> localAddress() {
    return Optional.ofNullable(localAddress);
  }

  /** As {@link Listener#lastRefusal}. */
  public Optional<String> lastRefusal() {
    return listener.lastRefusal();
  }

  @Override
  public byte @Nullable [] execute(Request request, long timeoutNanos) throws IOException {
    return table.execute(request, timeoutNanos);
  }

  @Override
  public void close() throws IOException {
    close(USUAL_LINGER_NANOS);
  }

  /** Frees the port, and serves the present clients until they leave or the time is up. */
  public void close(long lingerNanos) throws IOException {
    listener.close();
    try {
      Patience patience = new Patience(lingerNanos);
      while (!clients.isEmpty() && patience.nap()) {}
    } finally {
      thread.stop();
      table.close();
    }
  }

  private void admit(Wire wire) {
    InetAddress known = localAddress;
    if (known == null || known.isLoopbackAddress()) {
      localAddress = wire.socket().socket().getLocalAddress();
    }
    Client client = new Client(wire);
    clients.add(client);
    later(client::serve);
  }

  private void later(Runnable chore) {
    chores.add(chore);
    selector.wakeup();
  }

  private void serve() throws IOException {
    selector.select(key -> ((Client) key.attachment()).serve());
    // Only those queued so far, so that one busy client cannot hold up the rest.
    for (int count = chores.size(); count > 0; count--) {
      chores.remove().run();
    }
  }

  private final class Client implements Table.Asker {
    private final Wire wire;
    private final Frames frames;
    private @Nullable Request open;
    private @Nullable String bequest;

    Client(Wire wire) {
      this.wire = wire;
      frames = new Frames(wire);
    }

    void serve() {
      try {
        boolean flushed = frames.flush();
        while (flushed && frames.receive()) {
          handle(frames.take());
        }
        wire.socket()
            .register(selector, flushed ? SelectionKey.OP_READ : SelectionKey.OP_WRITE, this);
      } catch (IOException _) {
        drop();
      }
    }

    private void handle(byte @Nullable [] frame) throws IOException {
      if (frame == null) {
        endWait();
      } else if (open == null) {
        open = Request.decode(frame);
        if (open.verb == Request.Verb.BEQUEATH) {
          bequest = open.key;
        }
        table.submit(open, this);
      } else {
        throw new ProtocolException("a request came before the last was answered");
      }
    }

    @Override
    public void answer(byte @Nullable [] answer) {
      later(
          () -> {
            open = null;
            frames.send(answer);
            serve();
          });
    }

    private void endWait() {
      if (open != null) {
        table.withdraw(open, this);
      }
    }

    void drop() {
      endWait();
      if (bequest != null) {
        table.apply(new Request(Request.Verb.SET, bequest));
      }
      wire.drop();
      clients.remove(this);
    }
  }
}
