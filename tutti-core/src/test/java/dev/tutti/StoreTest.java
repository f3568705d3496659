package dev.tutti;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What every kind of store must do. */
@ParameterizedClass
@EnumSource
class StoreTest {
  enum Kind {
    IN_PROCESS,
    FILE,
    TCP,
    TLS
  }

  @Parameter Kind kind;
  @TempDir Path directory;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Store first;
  private Store second;

  @BeforeEach
  void open() {
    var settings = Map.of("TUTTI_SECRET", "ours", "TUTTI_TLS", kind == Kind.TLS ? "on" : "off");
    first =
        switch (kind) {
          case IN_PROCESS -> Store.inProcess();
          case FILE -> Store.inDirectory(directory.resolve("new/store"));
          case TCP, TLS -> Store.host(URI.create("tcp://127.0.0.1:0"), settings);
        };
    second =
        switch (kind) {
          case IN_PROCESS -> first;
          case FILE -> Store.inDirectory(Path.of(first.uri().orElseThrow()));
          case TCP, TLS -> Store.connect(first.uri().orElseThrow(), first.timeout(), settings);
        };
  }

  @AfterEach
  void close() {
    second.close();
    first.close();
    threads.close();
  }

  @Test
  void keepsCopiesOfAnyBytesUnderAnyKey() {
    Random random = new Random(1);
    for (String key : List.of("", "a", "A", "../a", "ü\0\n😀", "k".repeat(8192))) {
      for (int length : new int[] {0, 1, 65536, 65537, key.isEmpty() ? 2_000_000 : 9}) {
        byte[] value = new byte[length];
        random.nextBytes(value);
        byte[] given = value.clone();
        second.set(key, given);
        random.nextBytes(given);
        random.nextBytes(first.get(key));
        assertThat(first.get(key)).isEqualTo(value);
        assertThat(second.get(key)).isEqualTo(value);
      }
    }
    assertThat(second.delete("a")).isTrue();
    assertThat(first.delete("a")).isFalse();
    assertThat(second.find("a")).isEmpty();
    assertThat(second.find("A")).isPresent();
  }

  @Test
  void aWaitEndsWhenAnybodySetsTheKey() throws Exception {
    Future<byte[]> value = threads.submit(() -> second.get("a"));
    Future<?> all = threads.submit(() -> first.await("b", "c"));
    Thread.sleep(20);
    second.add("b", 1);
    assertThat(value).isNotDone();
    assertThat(all).isNotDone();
    first.set("a", bytes("1"));
    second.compareAndSet("c", null, bytes(""));
    assertThat(value.get()).isEqualTo(bytes("1"));
    all.get();
  }

  @Test
  void aTimeoutNamesTheKeysAndLeavesTheStoreUsable() {
    first.set("b", bytes("1"));
    Store hasty = second.withTimeout(Duration.ofMillis(10));
    assertThatThrownBy(() -> hasty.await("a", "b", "c"))
        .isInstanceOf(TuttiTimeoutException.class)
        .hasMessageContaining("[a, c]");
    assertThatThrownBy(() -> hasty.get("a")).isInstanceOf(TuttiTimeoutException.class);
    first.set("a", bytes("2"));
    assertThat(hasty.get("b")).isEqualTo(bytes("1"));
  }

  @Test
  void interruptAndCloseEndAWait() throws Exception {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> second.get("a")).hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(second.add("n", 1)).isOne();
    Future<byte[]> value = threads.submit(() -> second.get("a"));
    Thread.sleep(20);
    second.close();
    assertThatThrownBy(value::get).hasMessageContaining("closed");
    assertThatThrownBy(() -> second.set("a", bytes(""))).hasMessageContaining("closed");
  }

  @Test
  void addAndCompareAndSetAreAtomic() throws Exception {
    List<Callable<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      Store store = i % 2 == 0 ? first : second;
      tasks.add(
          () -> {
            if (store.compareAndSet("leader", null, bytes("me"))) {
              store.add("leaders", 1);
            }
            return store.add("n", 1);
          });
    }
    List<Long> sums = new ArrayList<>();
    try (ExecutorService few = Executors.newFixedThreadPool(4)) {
      few.invokeAll(tasks).forEach(sum -> sums.add(sum.resultNow()));
    }
    assertThat(sums).hasSameElementsAs(LongStream.rangeClosed(1, 60).boxed().toList());
    assertThat(second.get("leaders")).isEqualTo(bytes("1"));
    assertThat(second.compareAndSet("absent", bytes(""), bytes("x"))).isFalse();
    assertThat(second.compareAndSet("leader", bytes("you"), bytes("x"))).isFalse();
    assertThat(second.compareAndSet("leader", bytes("me"), bytes("-7"))).isTrue();
    assertThat(first.add("leader", 2)).isEqualTo(-5);
  }

  @Test
  void prefixesNest() {
    first.withPrefix("a").withPrefix("b").set("c", bytes("1"));
    assertThat(second.get("a/b/c")).isEqualTo(bytes("1"));
    assertThat(second.withPrefix("b").find("c")).isEmpty();
  }

  @Test
  void refusesBadInputAndChangesNothing() {
    second.set("word", bytes("one"));
    second.add("most", Long.MAX_VALUE);
    assertThatThrownBy(() -> second.add("word", 1)).hasMessageContaining("not a decimal number");
    assertThatThrownBy(() -> second.add("most", 1)).hasMessageContaining("overflows");
    assertThatThrownBy(() -> second.find("ü".repeat(4097))).hasMessageContaining("8192");
    assertThatThrownBy(() -> second.find("\ud800")).hasMessageContaining("surrogate");
    assertThatThrownBy(() -> second.withTimeout(Duration.ZERO)).hasMessageContaining("above zero");
    assertThat(first.get("word")).isEqualTo(bytes("one"));
    assertThat(first.add("most", 0)).isEqualTo(Long.MAX_VALUE);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
