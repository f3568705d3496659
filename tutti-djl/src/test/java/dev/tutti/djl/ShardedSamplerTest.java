package dev.tutti.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.dataset.RandomAccessDataset;
import ai.djl.training.dataset.Sampler;
import dev.tutti.Tutti;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShardedSamplerTest {
  /** Returns a data set that has a size and nothing else, and so needs no engine. */
  private static RandomAccessDataset ofSize(long size) {
    class Builder extends RandomAccessDataset.BaseBuilder<Builder> {
      @Override
      protected Builder self() {
        return this;
      }
    }
    return new ArrayDataset(new Builder().setSampling(1, false)) {
      @Override
      protected long availableSize() {
        return size;
      }
    };
  }

  private static List<List<Long>> epoch(Sampler sampler, long size) {
    List<List<Long>> batches = new ArrayList<>();
    sampler.sample(ofSize(size)).forEachRemaining(batches::add);
    return batches;
  }

  @Test
  void sharesCoverEachBatchOnce() {
    List<String> shares = List.of("[[0], [4]]", "[[1], [5]]", "[[2, 3], [6, 7], [8]]");
    Tutti.runThreads(
        3,
        comm -> {
          Sampler sampler = ShardedSampler.inOrder(comm, 4);
          assertThat(epoch(sampler, 9)).hasToString(shares.get(comm.rank()));
          assertThatThrownBy(() -> epoch(sampler, 2)).hasMessageContaining("too few for 3 ranks");
          assertThatThrownBy(() -> ShardedSampler.inOrder(comm, 2))
              .hasMessageContaining("a batch has 2 samples");
        });
  }

  @Test
  void eachEpochHasAnotherOrder() {
    Tutti.runThreads(
        1,
        comm -> {
          Sampler sampler = ShardedSampler.shuffled(comm, 20, 1);
          List<Long> first = epoch(sampler, 20).getFirst();
          assertThat(epoch(sampler, 20).getFirst())
              .isNotEqualTo(first)
              .containsExactlyInAnyOrderElementsOf(first);
        });
  }
}
