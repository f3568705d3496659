package dev.tutti.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A list holds the same blocks whichever of its tables it can do without. */
class BlockListTest extends Fixture {
  private final Agent agent = open("agent");
  private final List<Region> regions =
      Stream.of("a", "b").map(name -> agent.register(name, Arena.ofAuto().allocate(100))).toList();

  private static List<Block> blocksOf(BlockList list) {
    return IntStream.range(0, list.size()).mapToObj(list::get).toList();
  }

  @Test
  void selectingKeepsEachBlocksRegionOffsetAndLength() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<Block> blocks =
          Stream.generate(
                  () -> regions.get(random.nextInt(2)).block(random.nextInt(90), random.nextInt(2)))
              .limit(1 + random.nextInt(4))
              .toList();
      int[] indices = random.ints(random.nextInt(4), 0, blocks.size()).toArray();
      assertThat(blocksOf(BlockList.of(blocks))).isEqualTo(blocks);
      assertThat(blocksOf(BlockList.of(blocks).select(indices)))
          .isEqualTo(IntStream.of(indices).mapToObj(blocks::get).toList());
    }
  }

  @Test
  void oneOddLengthIsFoundAgainstAListOfEqualOnes() {
    Region region = regions.getFirst();
    BlockList equal = region.blocks(30).select(2, 0, 1).select(0, 2);
    BlockList odd = BlockList.of(region.block(0, 30), region.block(0, 29));
    assertThat(blocksOf(equal)).containsExactly(region.block(60, 30), region.block(30, 30));
    assertThat(List.of(equal.mismatch(odd), odd.mismatch(equal))).containsOnly(1);
  }
}
