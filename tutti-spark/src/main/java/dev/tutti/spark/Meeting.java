package dev.tutti.spark;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.Store;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkEnv;

/**
 * Brings the tasks of a barrier stage together.
 *
 * <p>Spark's all-gather goes through the driver, and Tutti's start-up needs several rounds. So
 * Spark's only carries the address of a store that rank 0 has already bound, and the rounds go
 * through that. In each, rank 0 packs all payloads into one value, so that a rank makes two
 * requests at any size.
 */
final class Meeting implements Tutti.AllGather {
  /** What rank 0 publishes in place of a round's payloads once it has failed. */
  private static final byte[] GAVE_UP = {};

  private final Store store;
  private final int rank;
  private final int size;
  private int round;

  private Meeting(Store store, int rank, int size) {
    this.store = store;
    this.rank = rank;
    this.size = size;
  }

  static Communicator connect(BarrierTaskContext context, JobSettings settings) {
    Map<String, String> variables = settings.overEnvironment();
    int rank = context.partitionId();
    int size = context.numPartitions();
    if (rank > 0) {
      URI place = URI.create(Barrier.textOfRankZero(context, ""));
      try (Store store = reach(place, settings, rank)) {
        return new Meeting(store, rank, size).join(variables);
      }
    }
    try (Store store =
        Store.host(anyPortHere(settings), variables).withTimeout(settings.meetingTimeout())) {
      Barrier.textOfRankZero(context, store.uri().orElseThrow().toString());
      return new Meeting(store, rank, size).joinAsHost(variables);
    }
  }

  /** Names this executor as Spark's other executors know it. */
  private static URI anyPortHere(JobSettings settings) {
    String host =
        settings.oneProcess() ? "localhost" : SparkEnv.get().blockManager().blockManagerId().host();
    return URI.create("tcp://" + host + ":0");
  }

  private static Store reach(URI place, JobSettings settings, int rank) {
    try {
      return Store.connect(place, settings.meetingTimeout(), settings.overEnvironment());
    } catch (TuttiException e) {
      throw new TuttiException(
          "Rank %d cannot reach the executor of rank 0. %s".formatted(rank, e.getMessage()), e);
    }
  }

  private Communicator join(Map<String, String> variables) {
    Tutti.Builder builder = Tutti.builder();
    variables.forEach(builder::set);
    return builder.bootstrap(rank, size, this).connect();
  }

  private Communicator joinAsHost(Map<String, String> variables) {
    try {
      return join(variables);
    } catch (RuntimeException | Error e) {
      store.set(packedKey(), GAVE_UP); // Closing the store waits for its clients to leave.
      throw e;
    }
  }

  @Override
  public List<byte[]> allGather(byte[] payload) {
    store.set(keyOf(rank), payload);
    if (rank == 0) {
      store.set(packedKey(), pack());
    }
    byte[] packed = store.get(packedKey());
    if (packed.length == 0) {
      throw new PeerFailedException("Rank 0 failed while the ranks were meeting", 0);
    }
    round++;
    return unpack(ByteBuffer.wrap(packed));
  }

  private byte[] pack() {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    for (int each = 0; each < size; each++) {
      byte[] payload = store.get(keyOf(each));
      packed.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(payload.length).array());
      packed.writeBytes(payload);
    }
    return packed.toByteArray();
  }

  private List<byte[]> unpack(ByteBuffer packed) {
    List<byte[]> payloads = new ArrayList<>(size);
    while (packed.hasRemaining()) {
      byte[] payload = new byte[packed.getInt()];
      packed.get(payload);
      payloads.add(payload);
    }
    return payloads;
  }

  private String keyOf(int member) {
    return "round " + round + " of rank " + member;
  }

  private String packedKey() {
    return "round " + round + " from rank 0";
  }
}
