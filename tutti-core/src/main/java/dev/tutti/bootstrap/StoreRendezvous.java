package dev.tutti.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.config.Variables;
import dev.tutti.store.Backend;
import dev.tutti.store.Endpoint;
import dev.tutti.store.Patience;
import dev.tutti.store.Request;
import dev.tutti.store.Request.Verb;
import dev.tutti.store.StoreClient;
import dev.tutti.store.StoreServer;
import dev.tutti.store.Table;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Ranks meet in a TCP store that rank 0 hosts for the length of one meeting. In a round, each other
 * rank makes two requests: it sets its payload, and gets all of them, which rank 0 has joined.
 *
 * <pre>
 * size          rank 0's idea of the size
 * seat/r        taken by the first rank r to come
 * left/r        set as it goes or dies, so that a new rank r waits for the next meeting
 * refused       why a process was last turned away, for the errors of those that wait
 * n/r           rank r's payload in round n; round 0 only waits for all to come
 * n/absent      the ranks that rank 0 is still waiting for, if it has had to wait
 * n/lost        a rank that went without giving its payload
 * n             the {@link Bundle} of payloads; empty if rank 0 has given up
 * </pre>
 */
public final class StoreRendezvous implements Rendezvous {
  private static final String REFUSED = "refused";
  private static final long ROLL_CALL_NANOS = 250_000_000;
  private static final long LINGER_AFTER_FAILURE_NANOS = 1_000_000_000;

  private final Endpoint endpoint;
  private final Backend store;
  private final int rank;
  private final int size;
  private final Duration timeout;
  private final long timeoutNanos;
  private int round;
  private boolean failed;

  private StoreRendezvous(Endpoint endpoint, Backend store, int rank, int size, Duration timeout) {
    this.endpoint = endpoint;
    this.store = store;
    this.rank = rank;
    this.size = size;
    this.timeout = timeout;
    timeoutNanos = Variables.nanos(timeout);
  }

  /**
   * Meets the other ranks at {@code tcp://host:port} or in a {@code file:} directory, and returns
   * once all have come.
   *
   * @throws TuttiTimeoutException if some never do
   */
  public static Rendezvous open(
      URI place, int rank, int size, Variables variables, Duration timeout) throws IOException {
    if (rank < 0 || rank >= size) {
      throw new IllegalArgumentException("There is no rank " + rank + " in a job of size " + size);
    }
    if ("file".equalsIgnoreCase(place.getScheme())) {
      return new FileRendezvous(directory(place), rank, size, timeout);
    } else if (!"tcp".equalsIgnoreCase(place.getScheme())) {
      throw new IllegalArgumentException(
          "Ranks cannot meet at '" + place + "': it must be tcp://host:port or file:///directory");
    }
    Patience patience = new Patience(Variables.nanos(timeout));
    Endpoint endpoint = new Endpoint(place, "rendezvous", variables);
    endpoint.requirePort();
    Backend store =
        rank == 0 ? new StoreServer(endpoint) : join(endpoint, rank, size, timeout, patience);
    StoreRendezvous rendezvous = new StoreRendezvous(endpoint, store, rank, size, timeout);
    try {
      if (rank == 0) {
        rendezvous.set("size", Table.text(size));
      }
      rendezvous.exchange(new byte[0], patience);
      return rendezvous;
    } catch (IOException | RuntimeException e) {
      try (rendezvous) {
        throw e;
      }
    }
  }

  private static Path directory(URI place) {
    try {
      return Path.of(place);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Ranks cannot meet at '" + place + "': it must be absolute, as in file:///directory", e);
    }
  }

  /** Takes a seat, waiting out an earlier meeting at the same port. */
  private static StoreClient join(
      Endpoint endpoint, int rank, int size, Duration timeout, Patience patience)
      throws IOException {
    String obstacle;
    do {
      StoreClient client;
      try {
        client = new StoreClient(endpoint, patience);
      } catch (SocketTimeoutException e) {
        obstacle = e.getMessage();
        break;
      }
      boolean seated = false;
      try {
        seated = takeSeat(client, rank, size, endpoint, patience.remainingNanos());
      } finally {
        if (!seated) {
          client.close();
        }
      }
      if (seated) {
        return client;
      }
      obstacle = "an earlier meeting is still open there";
    } while (patience.napForServer());
    throw Rendezvous.absence(rank, new int[] {0}, timeout, endpoint + " (" + obstacle + ")");
  }

  private static boolean takeSeat(Backend store, int rank, int size, Endpoint place, long nanos)
      throws IOException {
    if (store.execute(new Request(Verb.PEEK, "left/" + rank), nanos) != null) {
      return false;
    }
    byte[] hostSize = store.execute(new Request(Verb.GET, "size"), nanos);
    if (hostSize == null) {
      return false;
    } else if (Table.number(hostSize) != size) {
      throw announce(Refusals.otherSize(rank, size, Table.number(hostSize), place), store);
    } else if (store.execute(new Request(Verb.CREATE, "seat/" + rank), nanos) == null) {
      throw announce(Refusals.duplicate(rank, place), store);
    }
    store.execute(new Request(Verb.BEQUEATH, "left/" + rank), nanos);
    return true;
  }

  private static IOException announce(IOException refusal, Backend store) {
    try {
      store.execute(
          new Request(Verb.SET, REFUSED, String.valueOf(refusal.getMessage()).getBytes(UTF_8)), 0);
    } catch (IOException meetingIsOver) {
      refusal.addSuppressed(meetingIsOver);
    }
    return refusal;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<byte[]> allGather(byte[] payload) throws IOException {
    round++;
    return exchange(payload.clone(), new Patience(timeoutNanos));
  }

  private List<byte[]> exchange(byte[] payload, Patience patience) throws IOException {
    failed = true;
    byte[] all = contribute(payload, patience);
    if (all == null || all.length == 0) {
      byte[] lost = peek(round + "/lost");
      if (lost != null) {
        throw Rendezvous.loss(rank, (int) Table.number(lost), endpoint.toString());
      }
      byte[] refusal = round == 0 ? peek(REFUSED) : null;
      throw Refusals.explain(
          Rendezvous.absence(rank, absentRanks(), timeout, endpoint.toString()),
          refusal == null ? "" : new String(refusal, UTF_8));
    }
    failed = false;
    return Bundle.split(all, size);
  }

  private byte @Nullable [] contribute(byte[] payload, Patience patience) throws IOException {
    try {
      set(round + "/" + rank, payload);
      if (rank == 0) {
        collect(patience);
      }
      return store.execute(new Request(Verb.GET, "" + round), patience.remainingNanos());
    } catch (IOException e) {
      if (rank == 0 || e instanceof InterruptedIOException) {
        throw e;
      }
      throw Rendezvous.loss(rank, 0, endpoint + " (" + e.getMessage() + ")");
    }
  }

  /** Publishes all payloads, and meanwhile who is missing, for ranks whose time runs out first. */
  private void collect(Patience patience) throws IOException {
    List<byte[]> payloads = new ArrayList<>();
    long rollCallNanos = Math.min(ROLL_CALL_NANOS, timeoutNanos / 8);
    while (payloads.size() < size) {
      long nanos = Math.min(rollCallNanos, patience.remainingNanos());
      byte[] next = store.execute(new Request(Verb.GET, round + "/" + payloads.size()), nanos);
      if (next != null) {
        payloads.add(next);
        continue;
      }
      BitSet absent = new BitSet();
      for (int each = payloads.size(); each < size; each++) {
        boolean left = peek("left/" + each) != null; // First, since a rank gives and then goes.
        absent.set(each, peek(round + "/" + each) == null);
        if (left && absent.get(each)) {
          set(round + "/lost", Table.text(each));
          set("" + round, new byte[0]);
          return;
        }
      }
      set(round + "/absent", absent.toByteArray());
      Optional<String> refusal = ((StoreServer) store).lastRefusal();
      if (refusal.isPresent()) {
        set(REFUSED, refusal.get().getBytes(UTF_8));
      }
      if (nanos == 0 && !absent.isEmpty()) {
        set("" + round, new byte[0]);
        return;
      }
    }
    set("" + round, Bundle.of(payloads));
  }

  private int[] absentRanks() throws IOException {
    byte[] bits = peek(round + "/absent");
    BitSet absent = bits == null ? new BitSet() : BitSet.valueOf(bits);
    absent.clear(rank);
    return absent.isEmpty() ? new int[] {0} : absent.stream().toArray();
  }

  private void set(String key, byte[] value) throws IOException {
    store.execute(new Request(Verb.SET, key, value), timeoutNanos);
  }

  private byte @Nullable [] peek(String key) throws IOException {
    return store.execute(new Request(Verb.PEEK, key), 0);
  }

  @Override
  public boolean isPrivate() {
    return endpoint.encrypts();
  }

  @Override
  public Optional<InetAddress> localAddress() {
    return store instanceof StoreClient client
        ? Optional.of(client.localAddress())
        : ((StoreServer) store).localAddress();
  }

  @Override
  public void close() throws IOException {
    if (store instanceof StoreServer server) {
      server.close(failed ? LINGER_AFTER_FAILURE_NANOS : timeoutNanos);
      return;
    }
    try (store) {
      store.execute(new Request(Verb.SET, "left/" + rank), 0);
    } catch (IOException _) {
      // Then the meeting is over, and nobody needs to know.
    }
  }
}
