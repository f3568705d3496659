package dev.tutti.store;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A server that may start late, and whose name may appear late, as a pod's does. */
public record ServerAddress(String host, int port) {
  /** One try at a server's addresses, which takes about {@code nanos} at most. */
  public interface Dialer<T> {
    T dial(List<InetSocketAddress> addresses, long nanos) throws IOException;
  }

  private static final long FIRST_PASS_NANOS = 5_000_000_000L;
  private static final long LAST_PASS_NANOS = 100_000_000;

  /** At one a second, each comes round again only after the JVM has forgotten its answer. */
  private static final int SPELLINGS = 64;

  /**
   * Looks the host up and dials it until it answers.
   *
   * @throws SocketTimeoutException if it never does
   */
  public <T> T reach(Patience patience, Dialer<T> dialer) throws IOException {
    long passNanos = FIRST_PASS_NANOS;
    long startNanos = System.nanoTime();
    while (true) {
      long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
      // Even the last pass gets the time to find out what is wrong.
      long nanos = Math.clamp(patience.remainingNanos(), LAST_PASS_NANOS, passNanos);
      try {
        return dialer.dial(lookUp(spelling(host, (int) (second % SPELLINGS)), nanos), nanos);
      } catch (UnknownHostException | ConnectException | SocketTimeoutException e) {
        if (e instanceof SocketTimeoutException) {
          passNanos *= 2;
        }
        if (patience.remainingNanos() == 0 || !patience.napForServer()) {
          throw new SocketTimeoutException(e.getMessage());
        }
      }
    }
  }

  /**
   * Returns a name with the case of some letters changed. The JVM remembers a failed look-up for 10
   * seconds and a stale one for 30, but by exact spelling, whereas DNS ignores case.
   */
  static String spelling(String name, int variant) {
    char[] letters = name.toCharArray();
    int flips = name.startsWith("[") ? 0 : variant;
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] < 0x80 && Character.isLetter(letters[i])) {
        letters[i] = (char) (letters[i] ^ (flips % 2 * ('a' - 'A')));
        flips /= 2;
      }
    }
    return new String(letters);
  }

  /** Uses a thread, because the system's resolver heeds neither deadlines nor interrupts. */
  private List<InetSocketAddress> lookUp(String name, long nanos) throws IOException {
    var lookUp = new FutureTask<>(() -> resolve(name));
    Thread.ofPlatform().daemon().name("tutti-look-up").start(lookUp);
    try {
      return Arrays.stream(lookUp.get(nanos, TimeUnit.NANOSECONDS))
          .map(address -> new InetSocketAddress(address, port))
          .toList();
    } catch (ExecutionException _) {
      throw new UnknownHostException("The name " + host + " is unknown");
    } catch (TimeoutException _) {
      throw new SocketTimeoutException("The look-up of " + host + " got no answer");
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  private InetAddress[] resolve(String spelling) throws UnknownHostException {
    try {
      return InetAddress.getAllByName(spelling);
    } catch (UnknownHostException _) {
      return InetAddress.getAllByName(host); // The resolver of jdk.net.hosts.file does mind case.
    }
  }
}
