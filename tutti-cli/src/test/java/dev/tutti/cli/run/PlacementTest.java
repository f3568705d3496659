package dev.tutti.cli.run;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.os.Ranges;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
  /** Four cores that alternate between two sockets. CPUs n and n + 4 share a core. */
  private static final List<Cpu> HOST =
      IntStream.range(0, 8).mapToObj(id -> new Cpu(id, id % 2, id % 2, id % 4)).toList();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | [[0, 1, 2, 3, 4, 5, 6, 7]]",
        "2 | [[0, 2, 4, 6], [1, 3, 5, 7]]",
        "3 | [[0, 4], [2, 6], [1, 5]]",
        "5 | [[0], [4], [2], [1], [3]]",
        "8 | [[0], [4], [2], [6], [1], [5], [3], [7]]"
      })
  void givesWholeCoresFirstAndKeepsNeighboursTogether(int ranks, String shares) {
    assertThat(Placement.shares(HOST, ranks)).hasToString(shares);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9 | {[0, 1, 2, 3, 4, 5, 6, 7]=9}",
        "10 | {[0, 2, 4, 6]=5, [1, 3, 5, 7]=5}",
        "12 | {[0, 4]=3, [2, 6]=3, [1, 5]=3, [3, 7]=3}",
        "16 | {[0]=2, [4]=2, [2]=2, [6]=2, [1]=2, [5]=2, [3]=2, [7]=2}"
      })
  void loadsAllCpusAlikeWhereRanksOutnumberThem(int ranks, String teams) {
    var ranksByShare =
        Placement.shares(HOST, ranks).stream()
            .collect(groupingBy(share -> share, LinkedHashMap::new, counting()));

    assertThat(ranksByShare).hasToString(teams);
  }

  @Test
  void givesNoSharesWhereTheCpusAreUnknown() {
    assertThat(Placement.shares(List.of(), 2)).isEmpty();
  }

  @Test
  void keepsAShareWithinOneCache() {
    List<Cpu> cpus = IntStream.range(0, 4).mapToObj(id -> new Cpu(id, 0, id % 2, id)).toList();

    assertThat(Placement.shares(cpus, 2)).containsExactly(List.of(0, 2), List.of(1, 3));
  }

  @Test
  void readsTheKernelsLists() {
    assertThat(Ranges.parse("\t0-2,8,10-11\n").stream()).containsExactly(0, 1, 2, 8, 10, 11);
  }
}
