package dev.tutti.tuning;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.config.Variables;
import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Costs.Constant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuningFileTest {
  private static final String CLEAN =
      """
      format = 1

      hop = 14000.5
      wire = 80

      group = 4 ranks on 1 host
      all_reduce:0-4k = flat
      all_reduce:4097- = ring
      barrier = tree
      """;

  @TempDir Path directory;

  private String save(byte[] bytes) throws IOException {
    return Files.write(directory.resolve("tuning"), bytes).toString();
  }

  @Test
  void rulesThatAreAllForOtherShapesAreAMisfit() {
    Scope other = new Scope(4, 2);
    assertThat(TuningFile.parse(CLEAN).misfit(other).orElseThrow())
        .contains("groups of 4 ranks on 1 host, but this job has 4 ranks on 2 hosts");
    assertThat(TuningFile.parse(CLEAN).misfit(new Scope(4, 1))).isEmpty();
    assertThat(TuningFile.parse(CLEAN + "group = any\nreduce = flat").misfit(other)).isEmpty();
    assertThat(Tuning.NONE.misfit(other)).isEmpty();
  }

  @Test
  void whatIsWrittenReadsBackHoweverItWasEdited() throws IOException {
    String edited =
        String.join(
            "\r\n",
            "# mine",
            "FORMAT=\"1\"",
            "\twire\u00a0= 80.0 # was 90, then 85",
            "Hop=14000.5\rGroup = 4 Ranks on 1 Hosts",
            "allReduce: 0 - 4K = Flat; all_reduce:4097-=ring",
            "",
            "barrier=tree");
    for (byte[] bytes :
        List.of(
            CLEAN.getBytes(UTF_8), ("\ufeff" + edited).getBytes(UTF_8), edited.getBytes(UTF_16))) {
      Tuning tuning = TuningFile.read(save(bytes));
      assertThat(TuningFile.format(tuning)).isEqualTo(CLEAN);
      assertThat(tuning.shared()).isEqualTo(TuningFile.parse(CLEAN).shared());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                | starts with 'format = 1'
          hop=1                             | line 1: a tuning file starts
          format=2                          | reads format 1, not 2
          format=1~hop=1,5                  | line 2: '5' should look like
          format=1~~hops=1                  | line 3: 'hops=1' must set one of
          format=1~all_reduce=rung          | choose from [one-shot
          format=1~group=2 ranks on 3 hosts | at least one rank on each host
          """)
  void mistakesAreNamed(String text, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TuningFile.parse(text.replace('~', '\n')))
        .withMessageContaining(message);
  }

  @Test
  void theVariablesWinOverTheFile() throws IOException {
    Preferences preferences =
        Preferences.of(
            new Variables(
                Map.of(
                    "TUTTI_TUNING", save(CLEAN.getBytes(UTF_8)),
                    "TUTTI_COST_MODEL", "hop=7",
                    "TUTTI_ALGORITHMS", "all_reduce:0-64=tree")));
    CostModel model = new CostModel(preferences, Topology.oneHost(4), 1, 1 << 16);

    assertThat(preferences.costs().of(Constant.HOP)).isEqualTo(7);
    assertThat(preferences.costs().of(Constant.WIRE)).isEqualTo(80);
    assertThat(model.select(Collective.ALL_REDUCE, 64, false).name()).isEqualTo("tree");
    assertThat(model.select(Collective.ALL_REDUCE, 65, false).name()).isEqualTo("flat");
    assertThat(model.select(Collective.ALL_REDUCE, 8192, false).name()).isEqualTo("ring");
    assertThat(model.select(Collective.ALL_REDUCE, 8192, true).name()).isNotEqualTo("ring");
  }

  @Test
  void rulesHoldOnlyInGroupsLikeTheOneMeasured() throws IOException {
    String text = CLEAN + "format=1\ngroup=3 ranks on 2 hosts\nall_reduce=flat\ngroup=any\n";
    Tutti.builder()
        .set("TUTTI_TUNING", save((text + "all_reduce=rails-ring").getBytes(UTF_8)))
        .runThreads(
            4,
            world -> {
              assertSum(world, "flat");
              try (Communicator part = world.split(world.rank() / 3, 0)) {
                assertSum(part, "rails-ring");
              }
            });
  }

  private static void assertSum(Communicator comm, String algorithm) {
    int[] ones = new int[1000];
    Arrays.fill(ones, 1);
    comm.allReduce(ones, ReduceOp.SUM);
    assertThat(ones).containsOnly(comm.size());
    assertThat(comm.explain(Collective.ALL_REDUCE, 4000).getFirst().algorithm())
        .isEqualTo(algorithm);
  }
}
