package dev.tutti.store;

import dev.tutti.net.Wire;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The way to a {@link StoreServer}. Each request under way has a connection to itself, so that one
 * thread's wait does not hold up another's write. Once a connection breaks, the client stays
 * failed: what answers at that address next may be another store.
 */
public final class StoreClient implements Backend {
  /** How long after a request's timeout the server may take to answer. */
  private static final long GRACE_NANOS = 5_000_000_000L;

  private final Endpoint endpoint;
  private final InetSocketAddress server;
  private final InetAddress localAddress;
  private final Set<Connection> connections = new HashSet<>();
  private final Deque<Connection> idle = new ArrayDeque<>();
  private @Nullable IOException failure;

  /**
   * Connects, trying again until the server is there.
   *
   * @throws SocketTimeoutException if it never is
   */
  public StoreClient(Endpoint endpoint, Patience patience) throws IOException {
    this.endpoint = endpoint;
    Wire wire = endpoint.reach(patience);
    server = (InetSocketAddress) wire.socket().getRemoteAddress();
    localAddress = wire.socket().socket().getLocalAddress();
    idle.add(adopt(wire));
  }

  /** Returns this host's end of the connection. */
  public InetAddress localAddress() {
    return localAddress;
  }

  @Override
  public byte @Nullable [] execute(Request request, long timeoutNanos) throws IOException {
    Patience patience = new Patience(timeoutNanos);
    Connection connection = takeIdle();
    if (connection == null) {
      connection = adopt(endpoint.dial(List.of(server), timeoutNanos + GRACE_NANOS));
    }
    try {
      byte[] answer = connection.ask(request, patience);
      putBack(connection);
      return answer;
    } catch (ClosedSelectorException | CancelledKeyException _) {
      throw fail(Backend.closed());
    } catch (IOException e) {
      if (e.getClass() == InterruptedIOException.class) {
        discard(connection);
        throw e;
      }
      throw fail(new IOException("lost the store at " + endpoint + ": " + e.getMessage(), e));
    }
  }

  @Override
  public void close() throws IOException {
    end(Backend.closed());
  }

  private synchronized @Nullable Connection takeIdle() throws IOException {
    if (failure != null) {
      throw fail(failure);
    }
    return idle.poll();
  }

  private synchronized Connection adopt(Wire wire) throws IOException {
    try {
      if (failure != null) {
        throw fail(failure);
      }
      Connection connection = new Connection(wire);
      connections.add(connection);
      return connection;
    } catch (IOException e) {
      wire.drop();
      throw e;
    }
  }

  private synchronized void putBack(Connection connection) {
    idle.push(connection);
  }

  private synchronized void discard(Connection connection) throws IOException {
    connections.remove(connection);
    connection.close();
  }

  private IOException fail(IOException cause) throws IOException {
    IOException first = end(cause);
    return new IOException(first.getMessage(), first);
  }

  /** Closes all connections, and returns the first reason that was given for it. */
  private synchronized IOException end(IOException reason) throws IOException {
    IOException first = failure == null ? reason : failure;
    failure = first;
    for (Connection connection : List.copyOf(connections)) {
      discard(connection);
    }
    return first;
  }

  private static final class Connection {
    private final Wire wire;
    private final Frames frames;
    private final Selector selector = Selector.open();

    Connection(Wire wire) throws IOException {
      this.wire = wire;
      frames = new Frames(wire);
    }

    byte @Nullable [] ask(Request request, Patience patience) throws IOException {
      frames.send(request.encode());
      if (!awaitAnswer(patience)) {
        frames.send(null);
        if (!awaitAnswer(new Patience(GRACE_NANOS))) {
          throw new SocketTimeoutException("it does not answer");
        }
      }
      return frames.take();
    }

    private boolean awaitAnswer(Patience patience) throws IOException {
      while (true) {
        boolean flushed = frames.flush();
        long nanos = patience.remainingNanos();
        if (flushed && frames.receive()) {
          return true;
        } else if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("interrupted");
        } else if (nanos == 0) {
          return false;
        }
        wire.socket().register(selector, flushed ? SelectionKey.OP_READ : SelectionKey.OP_WRITE);
        selector.select(_ -> {}, Math.ceilDiv(nanos, 1_000_000));
      }
    }

    void close() throws IOException {
      try (wire) {
        selector.close();
      }
    }
  }
}
