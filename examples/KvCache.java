import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import dev.tutti.transfer.Agent;
import dev.tutti.transfer.BlockList;
import dev.tutti.transfer.Peer;
import dev.tutti.transfer.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Streams a paged KV cache from a prefill process to a decode process, a layer at a time. Start it
 * with {@code bin/tutti run -n 2 examples/KvCache.java}.
 */
public final class KvCache {
  private static final int LAYERS = 8;
  private static final int PAGES = 256;
  private static final int PAGE_BYTES = 16 << 10;
  private static final int[] PROMPT_PAGES = {12, 40, 25};

  public static void main(String[] args) {
    // The job only introduces the two. Servers that come and go would meet through a Store.
    try (Communicator job = Tutti.connect();
        Agent agent = Agent.open(job.rank() == 0 ? "prefill" : "decode");
        Arena arena = agent.newArena()) {
      if (job.size() != 2) {
        throw new IllegalArgumentException("run this with 2 ranks");
      }
      MemorySegment cache = arena.allocate((long) LAYERS * PAGES * PAGE_BYTES);
      BlockList pages = agent.register("kv", cache).blocks(PAGE_BYTES);
      Peer other = agent.connect(job.allGatherBytes(agent.metadata())[1 - job.rank()]);
      if (job.rank() == 0) {
        prefill(agent, cache, pages, other.region("kv").blocks(PAGE_BYTES));
      } else {
        decode(agent, cache, other);
      }
      job.barrier();
    }
  }

  /** Computes each layer, and sends it while it computes the next. */
  private static void prefill(Agent agent, MemorySegment cache, BlockList own, BlockList theirs) {
    for (int request = 0; request < PROMPT_PAGES.length; request++) {
      int[] to =
          Arrays.stream(agent.takeNotification().text().split(","))
              .mapToInt(Integer::parseInt)
              .toArray();
      int[] from = IntStream.range(0, to.length).toArray();
      List<Transfer> layers = new ArrayList<>();
      for (int layer = 0; layer < LAYERS; layer++) {
        int[] source = inLayer(layer, from);
        for (int page = 0; page < source.length; page++) {
          page(cache, source[page]).copyFrom(compute(request, layer, page));
        }
        Transfer transfer = agent.write(own.select(source), theirs.select(inLayer(layer, to)));
        layers.add(transfer.post(Integer.toString(layer).getBytes(UTF_8)));
      }
      layers.forEach(Transfer::await);
      IO.println("prefill: sent request " + request + " over " + layers.getFirst().backend());
    }
  }

  /** Names free pages for each request, and then only listens: the data arrives with no call. */
  private static void decode(Agent agent, MemorySegment cache, Peer prefill) {
    List<Integer> free = new ArrayList<>(IntStream.range(0, PAGES).boxed().toList());
    Collections.shuffle(free, new Random(1));
    for (int request = 0; request < PROMPT_PAGES.length; request++) {
      int[] pages = IntStream.generate(free::removeLast).limit(PROMPT_PAGES[request]).toArray();
      prefill
          .send(
              String.join(",", Arrays.stream(pages).mapToObj(Integer::toString).toList())
                  .getBytes(UTF_8))
          .await();
      for (int arrived = 0; arrived < LAYERS; arrived++) {
        int layer = Integer.parseInt(agent.takeNotification().text());
        int[] landed = inLayer(layer, pages);
        for (int page = 0; page < landed.length; page++) {
          if (page(cache, landed[page]).mismatch(compute(request, layer, page)) >= 0) {
            throw new IllegalStateException("page " + page + " of layer " + layer + " is wrong");
          }
        }
      }
      IO.println("decode: request " + request + " has its " + pages.length * LAYERS + " pages");
    }
  }

  private static int[] inLayer(int layer, int[] pages) {
    return Arrays.stream(pages).map(page -> layer * PAGES + page).toArray();
  }

  private static MemorySegment page(MemorySegment cache, int index) {
    return cache.asSlice((long) index * PAGE_BYTES, PAGE_BYTES);
  }

  /** Stands in for a model's keys and values. */
  private static MemorySegment compute(int request, int layer, int page) {
    byte[] values = new byte[PAGE_BYTES];
    new Random(List.of(request, layer, page).hashCode()).nextBytes(values);
    return MemorySegment.ofArray(values);
  }
}
