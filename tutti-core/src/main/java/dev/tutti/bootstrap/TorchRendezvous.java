package dev.tutti.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.config.Variables;
import dev.tutti.os.Host;
import dev.tutti.store.Patience;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Ranks meet in the store of torchrun's agent, which anyone who reaches its port can read.
 *
 * <p>The store keeps its keys when workers restart, and each node counts restarts differently. So
 * rank 0 makes up a generation, under which all payloads go. Each other rank leaves a new token at
 * {@code hello/RANK}, and rank 0 answers at {@code welcome/TOKEN}, where nothing stale can be.
 */
final class TorchRendezvous implements Rendezvous {
  private static final long BUNDLING_NANOS = 2_000_000_000;

  private final LauncherAddress address;
  private final TorchStore store;
  private final int rank;
  private final int size;
  private final Duration timeout;
  private String generation = "";
  private int round;

  private TorchRendezvous(
      LauncherAddress address, TorchStore store, int rank, int size, Duration timeout) {
    this.address = address;
    this.store = store;
    this.rank = rank;
    this.size = size;
    this.timeout = timeout;
  }

  static Rendezvous open(
      LauncherAddress address, int rank, int size, Variables variables, Duration timeout)
      throws IOException {
    String prefix = "/tutti/" + variables.get("TORCHELASTIC_RUN_ID").orElse("none") + "/";
    try {
      TorchStore store = new TorchStore(address.connect(new Patience(timeout.toNanos())), prefix);
      return new TorchRendezvous(address, store, rank, size, timeout);
    } catch (SocketTimeoutException e) {
      throw silence(address, rank, timeout, e);
    }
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
  public Optional<InetAddress> localAddress() {
    return Optional.of(store.localAddress());
  }

  @Override
  public List<byte[]> allGather(byte[] payload) throws IOException {
    Patience patience = new Patience(timeout.toNanos());
    try {
      if (++round == 1) {
        generation = rank == 0 ? Host.uniqueToken() : awaitWelcome(patience);
      }
      store.set(keyOf(rank), payload);
      List<String> bundle = List.of(keyOf("all"));
      if (rank == 0) {
        List<String> keys = IntStream.range(0, size).mapToObj(this::keyOf).toList();
        await(keys, patience);
        store.set(bundle.getFirst(), Bundle.of(store.getAll(keys, patience)));
      }
      await(bundle, patience);
      return Bundle.split(store.getAll(bundle, patience).getFirst(), size);
    } catch (SocketTimeoutException e) {
      throw silence(address, rank, timeout, e);
    } catch (EOFException e) {
      throw new IOException(place(address) + " hung up", e);
    }
  }

  private void await(List<String> keys, Patience usual) throws IOException {
    Patience patience = usual;
    while (!store.hasAll(keys, patience)) {
      if (rank == 0 && round == 1) {
        welcome(absent(patience), patience);
      }
      if (!patience.nap()) {
        int[] absent = absent(patience);
        if (absent.length > 0) {
          throw Rendezvous.absence(rank, absent, timeout, place(address));
        } else if (patience.equals(usual)) { // The last may have come only just now.
          patience = new Patience(Math.min(BUNDLING_NANOS, timeout.toNanos()));
        } else if (!store.hasAll(keys, patience)) { // All gave theirs, but no bundle came of it.
          throw Rendezvous.absence(rank, new int[] {0}, timeout, place(address));
        }
      }
    }
  }

  private String awaitWelcome(Patience patience) throws IOException {
    String token = Host.uniqueToken();
    store.set("hello/" + rank, token.getBytes(UTF_8));
    while (true) {
      Optional<String> answer = read("welcome/" + token, patience);
      if (answer.isPresent()) {
        return answer.get();
      }
      if (!patience.nap()) {
        throw Rendezvous.absence(rank, new int[] {0}, timeout, place(address));
      }
    }
  }

  /** Answering a token that a dead worker left does no harm. */
  private void welcome(int[] ranks, Patience patience) throws IOException {
    for (int each : ranks) {
      Optional<String> token = read("hello/" + each, patience);
      if (token.isPresent()) {
        store.set("welcome/" + token.get(), generation.getBytes(UTF_8));
      }
    }
  }

  private Optional<String> read(String key, Patience patience) throws IOException {
    return store.hasAll(List.of(key), patience)
        ? Optional.of(new String(store.getAll(List.of(key), patience).getFirst(), UTF_8))
        : Optional.empty();
  }

  private int[] absent(Patience patience) throws IOException {
    IntStream.Builder absent = IntStream.builder();
    for (int each = 0; each < size; each++) {
      if (!store.hasAll(List.of(keyOf(each)), patience)) {
        absent.add(each);
      }
    }
    return absent.build().toArray();
  }

  private String keyOf(Object member) {
    return generation + "/" + round + "/" + member;
  }

  private static String place(LauncherAddress address) {
    return "torchrun's store on " + address;
  }

  private static TuttiTimeoutException silence(
      LauncherAddress address, int rank, Duration timeout, SocketTimeoutException cause) {
    return new TuttiTimeoutException(
        "Rank %d waited %d ms for an answer from %s (%s). Check MASTER_ADDR and MASTER_PORT, and that torchrun is running there."
            .formatted(rank, timeout.toMillis(), place(address), cause.getMessage()),
        new int[0]);
  }

  @Override
  public void close() throws IOException {
    store.close();
  }
}
