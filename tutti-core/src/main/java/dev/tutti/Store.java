package dev.tutti;

import dev.tutti.config.Variables;
import dev.tutti.store.Backend;
import dev.tutti.store.Endpoint;
import dev.tutti.store.FileBackend;
import dev.tutti.store.Patience;
import dev.tutti.store.Request;
import dev.tutti.store.Request.Verb;
import dev.tutti.store.StoreClient;
import dev.tutti.store.StoreServer;
import dev.tutti.store.Table;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values through which threads or processes coordinate, with or without a communicator.
 *
 * <p>Each operation on a key is atomic, and all users see them in one order. Threads may share a
 * store. Arrays are copied. A key may have 8 KiB of UTF-8, and a value 64 MiB. A wait that times
 * out throws {@link TuttiTimeoutException}, and an interrupt or a lost store {@link
 * TuttiException}; only the last leaves the store unusable.
 */
public final class Store implements AutoCloseable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);
  private static final String SERVICE = "store";
  private static final int KEYS_IN_A_MESSAGE = 20;

  private final Backend backend;
  private final @Nullable URI uri;
  private final String prefix;
  private final long timeoutNanos;

  private Store(Backend backend, @Nullable URI uri, String prefix, Duration timeout) {
    this.backend = backend;
    this.uri = uri;
    this.prefix = prefix;
    this.timeoutNanos = Variables.nanos(timeout);
  }

  /** Returns a new store for the threads of this JVM. */
  public static Store inProcess() {
    return new Store(new Table(), null, "", DEFAULT_TIMEOUT);
  }

  /** Opens the store in a directory, which is made if need be. It lasts until that is deleted. */
  public static Store inDirectory(Path directory) {
    try {
      return new Store(new FileBackend(directory), directory.toUri(), "", DEFAULT_TIMEOUT);
    } catch (IOException e) {
      throw new TuttiException("Cannot open a store in " + directory + ": " + e, e);
    }
  }

  /** Hosts a new store at {@code tcp://host:port}. With port 0, {@link #uri} tells the port. */
  public static Store host(URI place) {
    return host(place, System.getenv());
  }

  /** Hosts a store, with settings such as {@code TUTTI_SECRET} in place of the environment. */
  public static Store host(URI place, Map<String, String> settings) {
    try {
      StoreServer server = new StoreServer(new Endpoint(place, SERVICE, new Variables(settings)));
      return new Store(server, server.uri(), "", DEFAULT_TIMEOUT);
    } catch (IOException e) {
      throw new TuttiException("Cannot host a store: " + e.getMessage(), e);
    }
  }

  /** Connects to the store at {@code tcp://host:port}, waiting for it to be hosted. */
  public static Store connect(URI place) {
    return connect(place, DEFAULT_TIMEOUT, System.getenv());
  }

  /**
   * Connects to a store, with settings such as {@code TUTTI_SECRET} in place of the environment.
   *
   * @param timeout for connecting, and for each operation
   */
  public static Store connect(URI place, Duration timeout, Map<String, String> settings) {
    Patience patience = new Patience(Variables.nanos(timeout));
    try {
      Endpoint endpoint = new Endpoint(place, SERVICE, new Variables(settings));
      return new Store(new StoreClient(endpoint, patience), place, "", timeout);
    } catch (SocketTimeoutException e) {
      throw new TuttiTimeoutException(
          "No store answered at %s within %d ms. %s"
              .formatted(place, timeout.toMillis(), e.getMessage()),
          new int[0]);
    } catch (IOException e) {
      throw new TuttiException("Cannot use the store at " + place + ": " + e.getMessage(), e);
    }
  }

  /** Returns where other processes find this store. An in-process one has no such place. */
  public Optional<URI> uri() {
    return Optional.ofNullable(uri);
  }

  /** Returns a view in which each key stands for {@code name/key}. */
  public Store withPrefix(String name) {
    return new Store(backend, uri, prefix + name + "/", timeout());
  }

  /** Returns a view with another timeout. */
  public Store withTimeout(Duration timeout) {
    return new Store(backend, uri, prefix, timeout);
  }

  /** Returns how long an operation may wait: five minutes, unless another time was given. */
  public Duration timeout() {
    return Duration.ofNanos(timeoutNanos);
  }

  public void set(String key, byte[] value) {
    execute(new Request(Verb.SET, full(key), value.clone()));
  }

  /** Returns a key's value, once it has one. */
  public byte[] get(String key) {
    byte[] value = execute(new Request(Verb.GET, full(key)));
    if (value == null) {
      throw neverSet(List.of(full(key)));
    }
    return value.clone();
  }

  /** Returns a key's value if it has one now. */
  public Optional<byte[]> find(String key) {
    return Optional.ofNullable(execute(new Request(Verb.PEEK, full(key)))).map(byte[]::clone);
  }

  /** Waits for each key in turn to have a value, under one timeout. */
  public void await(String... keys) {
    Patience patience = new Patience(timeoutNanos);
    List<String> missing = new ArrayList<>();
    for (String key : keys) {
      if (execute(new Request(Verb.AWAIT, full(key)), patience.remainingNanos()) == null) {
        missing.add(full(key));
      }
    }
    if (!missing.isEmpty()) {
      throw neverSet(missing);
    }
  }

  /**
   * Adds to a counter, and returns the sum. It starts at 0, and its value is decimal text.
   *
   * @throws IllegalArgumentException if the value is no number, or the sum would overflow
   */
  public long add(String key, long amount) {
    byte[] sum = execute(new Request(Verb.ADD, full(key), Table.text(amount)));
    if (sum == null) {
      throw new IllegalArgumentException(
          "Cannot add %d to '%s': its value is not a decimal number, or the sum overflows a long"
              .formatted(amount, full(key)));
    }
    return Table.number(sum);
  }

  /**
   * Sets a key if it has the expected value, and returns whether it did.
   *
   * @param expected null for a key that must be absent
   */
  public boolean compareAndSet(String key, byte @Nullable [] expected, byte[] value) {
    Request request =
        expected == null
            ? new Request(Verb.CREATE, full(key), value.clone())
            : new Request(Verb.REPLACE, full(key), value.clone(), expected);
    return execute(request) != null;
  }

  /** Removes a key, and returns whether it was there. */
  public boolean delete(String key) {
    return execute(new Request(Verb.DELETE, full(key))) != null;
  }

  /**
   * Closes this store and all views of it, and ends their waits. A host first serves its clients
   * until they close, for at most ten seconds.
   */
  @Override
  public void close() {
    try {
      backend.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private String full(String key) {
    return prefix.concat(key); // Unlike +, it refuses null.
  }

  private byte @Nullable [] execute(Request request) {
    return execute(request, timeoutNanos);
  }

  private byte @Nullable [] execute(Request request, long nanos) {
    try {
      return backend.execute(request, nanos);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static TuttiException failure(IOException cause) {
    return new TuttiException("A store operation failed: " + cause, cause);
  }

  private TuttiTimeoutException neverSet(List<String> keys) {
    int shown = Math.min(keys.size(), KEYS_IN_A_MESSAGE);
    return new TuttiTimeoutException(
        "Waited %d ms, but nobody set these keys: %s%s"
            .formatted(
                timeout().toMillis(),
                keys.subList(0, shown),
                shown < keys.size() ? " and " + (keys.size() - shown) + " more" : ""),
        new int[0]);
  }
}
