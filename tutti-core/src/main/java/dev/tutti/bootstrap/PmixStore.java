package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import dev.tutti.store.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A client of PMIx, through the machine's libpmix. */
final class PmixStore implements LauncherStore {
  private static final String LIBRARY = "libpmix.so.2";
  private static final Duration ROLL_CALL = Duration.ofSeconds(2);

  /** A roll call takes a thread for each rank. */
  private static final int MAX_ROLL_CALL_RANKS = 512;

  private final Pmix pmix;
  private final int size;

  PmixStore(Variables variables) throws IOException {
    pmix = new Pmix(libraries(variables));
    size = pmix.jobSize();
  }

  /** Open MPI may bring a libpmix of its own, where the dynamic linker does not look. */
  private static List<String> libraries(Variables variables) {
    if (variables.has("TUTTI_PMIX_LIBRARY")) {
      return List.of(variables.get("TUTTI_PMIX_LIBRARY").orElseThrow());
    }
    return variables
        .get("OMPI_LIBDIR_LOC")
        .map(directory -> List.of(directory + "/" + LIBRARY, LIBRARY))
        .orElse(List.of(LIBRARY));
  }

  @Override
  public int rank() {
    return pmix.rank();
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<byte[]> allGather(String key, byte[] payload) throws IOException {
    pmix.put(key, payload);
    pmix.fence();
    List<byte[]> payloads = new ArrayList<>();
    for (int each = 0; each < size; each++) {
      payloads.add(each == rank() ? payload : pmix.get(each, key));
    }
    return payloads;
  }

  /** Without a fence, a get is answered as soon as the other rank has put its value. */
  @Override
  public int[] absentFrom(String key) throws InterruptedException {
    if (size > MAX_ROLL_CALL_RANKS) {
      return new int[0];
    }
    Set<Integer> present = ConcurrentHashMap.newKeySet();
    List<Thread> callers = new ArrayList<>();
    for (int each = 0; each < size; each++) {
      int other = each;
      Runnable call =
          () -> {
            try {
              pmix.get(other, key);
              present.add(other);
            } catch (IOException absent) {
              // It stays off the roll.
            }
          };
      callers.add(Thread.ofPlatform().name("tutti-roll-call").daemon().start(call));
    }
    Patience patience = new Patience(ROLL_CALL.toNanos());
    for (Thread caller : callers) {
      caller.join(Duration.ofNanos(patience.remainingNanos()));
    }
    return IntStream.range(0, size).filter(each -> !present.contains(each)).toArray();
  }

  @Override
  public void leave() throws IOException {
    pmix.finish();
  }
}
