package dev.tutti.net;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Dials a peer's addresses, best first, on the calling thread. The next starts as soon as those
 * before have failed, or else after a short head start, as in RFC 8305.
 */
final class Race {
  private static final long HEAD_START_NANOS = 50_000_000;

  /** How long the rest of a race is given, or held back, once the peer's preface has come. */
  private static final long GRACE_NANOS = 1_000_000_000;

  private final List<Attempt> attempts = new ArrayList<>();
  private final Function<Wire, Handshake> greeter;
  private int started;
  private long lastStartNanos;
  private long deadlineNanos;
  private boolean disagreed;
  private @Nullable Attempt chosen;
  private @Nullable Wire winner;

  Race(List<InetSocketAddress> candidates, Function<Wire, Handshake> greeter) {
    for (InetSocketAddress candidate : candidates) {
      attempts.add(new Attempt(candidate));
    }
    this.greeter = greeter;
  }

  Wire run(Duration timeout) throws IOException {
    deadlineNanos = System.nanoTime() + (timeout.isPositive() ? Variables.nanos(timeout) : 0);
    try (Selector selector = Selector.open()) {
      while (winner == null) {
        long now = System.nanoTime();
        long untilNext = nanosUntilNextStart(now);
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("Interrupted while connecting: " + fates());
        } else if (hasFailed() || deadlineNanos - now <= 0) {
          throw failure(timeout);
        } else if (untilNext <= 0) {
          lastStartNanos = now;
          attempts.get(started++).start(selector);
        } else {
          long millis = Math.ceilDiv(Math.min(untilNext, deadlineNanos - now), 1_000_000);
          selector.select(key -> ((Attempt) key.attachment()).advance(key), millis);
        }
      }
      return winner;
    } finally {
      for (Attempt attempt : attempts) {
        if (winner == null || !attempt.equals(chosen)) {
          attempt.drop();
        }
      }
    }
  }

  private long nanosUntilNextStart(long now) {
    if (started == attempts.size() || chosen != null) {
      return Long.MAX_VALUE;
    }
    long headStart = 0;
    for (Attempt attempt : attempts.subList(0, started)) {
      if (!attempt.failed) {
        headStart = Math.max(headStart, attempt.answered ? GRACE_NANOS : HEAD_START_NANOS);
      }
    }
    return lastStartNanos + headStart - now;
  }

  /** A commit cannot be taken back, so once one is sent no other connection may win. */
  private boolean hasFailed() {
    return chosen == null ? attempts.stream().allMatch(each -> each.failed) : chosen.failed;
  }

  private IOException failure(Duration timeout) {
    if (disagreed) {
      return new AuthenticationException("Cannot authenticate: " + fates());
    }
    return hasFailed()
        ? new ConnectException("Cannot connect: " + fates())
        : new SocketTimeoutException(
            "Cannot connect within " + timeout.toMillis() + " ms: " + fates());
  }

  private String fates() {
    StringJoiner fates = new StringJoiner(", ").setEmptyValue("there is no address to try");
    for (Attempt attempt : attempts) {
      fates.add(Network.describe(attempt.address) + " (" + attempt.fate + ")");
    }
    return fates.toString();
  }

  private final class Attempt {
    final InetSocketAddress address;
    String fate = "not tried";
    boolean answered;
    boolean failed;
    @Nullable PlainWire wire;
    @Nullable Handshake handshake;

    Attempt(InetSocketAddress address) {
      this.address = address;
    }

    void start(Selector selector) {
      fate = "no answer";
      try {
        wire = new PlainWire(SocketChannel.open());
        wire.configure();
        wire.socket().connect(address);
        advance(wire.socket().register(selector, SelectionKey.OP_CONNECT, this));
      } catch (IOException e) {
        fail(e);
      } catch (UnresolvedAddressException _) {
        fail(new IOException("unknown host"));
      } catch (UnsupportedAddressTypeException _) {
        fail(new IOException("this JVM has no IPv6"));
      }
    }

    void advance(SelectionKey key) {
      if (wire == null || (chosen != null && !equals(chosen))) {
        drop();
        return;
      }
      try {
        if (handshake == null) {
          if (!wire.socket().finishConnect()) {
            return;
          }
          fate = "connected, but the handshake did not finish";
          handshake = greeter.apply(wire);
        }
        if (handshake.advance()) {
          winner = handshake.wire();
        } else if (handshake.stage() == Handshake.Stage.CHOICE) {
          chosen = this;
          handshake.commit();
          advance(key);
        } else {
          answered = handshake.stage() != Handshake.Stage.PREFACE;
          key.interestOps(handshake.interest());
        }
      } catch (IOException e) {
        fail(e);
      }
    }

    void fail(IOException cause) {
      failed = true;
      fate = String.valueOf(cause.getMessage());
      drop();
      if (cause instanceof AuthenticationException) {
        disagreed = true;
        long now = System.nanoTime();
        deadlineNanos = now + Math.min(deadlineNanos - now, GRACE_NANOS);
      }
    }

    void drop() {
      if (wire != null) {
        wire.drop();
      }
    }
  }
}
