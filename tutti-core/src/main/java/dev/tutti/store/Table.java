package dev.tutti.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keys, their values and those who wait for them. By itself it is the in-process store. */
public final class Table implements Backend {
  private static final byte[] DONE = {};

  /** Takes an answer. It is called with the table locked, so it must be quick. */
  interface Asker {
    void answer(byte @Nullable [] answer);
  }

  private final Map<String, byte[]> values = new HashMap<>();
  private final Map<String, Map<Asker, Request>> waiting = new HashMap<>();
  private volatile boolean closed;

  @Override
  public byte @Nullable [] execute(Request request, long timeoutNanos) throws IOException {
    var result = new AtomicReference<byte @Nullable []>();
    var answered = new CountDownLatch(1);
    Asker asker =
        answer -> {
          result.set(answer);
          answered.countDown();
        };
    submit(request, asker);
    try {
      if (answered.getCount() > 0 && !answered.await(timeoutNanos, TimeUnit.NANOSECONDS)) {
        withdraw(request, asker);
      }
    } catch (InterruptedException _) {
      withdraw(request, asker);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
    byte[] answer = result.get();
    if (answer == null && closed) {
      throw Backend.closed();
    }
    return answer;
  }

  /** Answers now, or once the key that the request waits for is set. */
  synchronized void submit(Request request, Asker asker) throws IOException {
    if (closed) {
      throw Backend.closed();
    } else if (request.verb.waits() && !values.containsKey(request.key)) {
      waiting.computeIfAbsent(request.key, _ -> new LinkedHashMap<>()).put(asker, request);
    } else {
      asker.answer(apply(request));
    }
  }

  /** Answers a request with null, unless it has been answered. */
  synchronized void withdraw(Request request, Asker asker) {
    Map<Asker, Request> askers = waiting.get(request.key);
    if (askers != null && askers.remove(asker) != null) {
      if (askers.isEmpty()) {
        waiting.remove(request.key);
      }
      asker.answer(null);
    }
  }

  /** Answers without waiting. The same requests in the same order always give the same answers. */
  synchronized byte @Nullable [] apply(Request request) {
    byte[] old = values.get(request.key);
    return switch (request.verb) {
      case PEEK, GET -> old;
      case AWAIT -> old == null ? null : DONE;
      case SET -> put(request.key, request.value);
      case CREATE -> old == null ? put(request.key, request.value) : null;
      case REPLACE -> Arrays.equals(old, request.expected) ? put(request.key, request.value) : null;
      case ADD -> add(request, old);
      case DELETE -> values.remove(request.key) == null ? null : DONE;
      case BEQUEATH -> DONE;
    };
  }

  private byte @Nullable [] add(Request request, byte @Nullable [] old) {
    try {
      byte[] sum = text(Math.addExact(old == null ? 0 : number(old), number(request.value)));
      put(request.key, sum);
      return sum;
    } catch (NumberFormatException | ArithmeticException _) {
      return null;
    }
  }

  private byte[] put(String key, byte[] value) {
    values.put(key, value);
    Map<Asker, Request> askers = waiting.remove(key);
    if (askers != null) {
      askers.forEach((asker, request) -> asker.answer(apply(request)));
    }
    return DONE;
  }

  /** Returns a counter's value as it is stored. */
  public static byte[] text(long number) {
    return Long.toString(number).getBytes(US_ASCII);
  }

  public static long number(byte[] text) {
    return Long.parseLong(new String(text, US_ASCII));
  }

  @Override
  public synchronized void close() {
    closed = true;
    waiting.values().forEach(askers -> askers.keySet().forEach(asker -> asker.answer(null)));
    waiting.clear();
    values.clear();
  }
}
