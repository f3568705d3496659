package dev.tutti.djl;

import ai.djl.training.dataset.RandomAccessDataset;
import ai.djl.training.dataset.Sampler;
import dev.tutti.Communicator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a rank its share of each batch of a data set that all ranks have. The whole batches do not
 * depend on the number of ranks, and an epoch has every sample once. Shares differ by one sample at
 * most, and a rank skips a last batch that is too short to reach it.
 */
public final class ShardedSampler implements Sampler {
  private final int rank;
  private final int ranks;
  private final int wholeBatchSize;
  private final @Nullable Random shuffler;

  private ShardedSampler(Communicator comm, int wholeBatchSize, @Nullable Random shuffler) {
    rank = comm.rank();
    ranks = comm.size();
    this.wholeBatchSize = wholeBatchSize;
    this.shuffler = shuffler;
    checkReachesEveryRank("a batch", wholeBatchSize);
  }

  /** Returns a sampler that keeps the data set's order. */
  public static ShardedSampler inOrder(Communicator comm, int wholeBatchSize) {
    return new ShardedSampler(comm, wholeBatchSize, null);
  }

  /** Returns a sampler that shuffles anew for each epoch. All ranks must give the same seed. */
  public static ShardedSampler shuffled(Communicator comm, int wholeBatchSize, long seed) {
    return new ShardedSampler(comm, wholeBatchSize, new Random(seed));
  }

  @Override
  public Iterator<List<Long>> sample(RandomAccessDataset dataset) {
    checkReachesEveryRank("the data set", dataset.size());
    List<Long> order = new ArrayList<>(LongStream.range(0, dataset.size()).boxed().toList());
    if (shuffler != null) {
      Collections.shuffle(order, shuffler);
    }
    return LongStream.iterate(0, start -> start < order.size(), start -> start + wholeBatchSize)
        .mapToObj(start -> share(order, start))
        .filter(share -> !share.isEmpty())
        .iterator();
  }

  private List<Long> share(List<Long> order, long start) {
    long size = Math.min(wholeBatchSize, order.size() - start);
    return order.subList(
        (int) (start + size * rank / ranks), (int) (start + size * (rank + 1) / ranks));
  }

  /** Returns the size of the largest share. */
  @Override
  public int getBatchSize() {
    return Math.ceilDiv(wholeBatchSize, ranks);
  }

  private void checkReachesEveryRank(String what, long samples) {
    if (samples < ranks) {
      throw new IllegalArgumentException(
          "ShardedSampler on rank %d: %s has %d samples, too few for %d ranks"
              .formatted(rank, what, samples, ranks));
    }
  }
}
