package dev.tutti.cli.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import dev.tutti.Estimate;
import dev.tutti.cli.Shell;
import dev.tutti.tuning.Costs.Constant;
import dev.tutti.tuning.Rule;
import dev.tutti.tuning.TuningFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class TuneTest {
  private static final List<Estimate> ESTIMATES =
      List.of(new Estimate("tree", 1e5), new Estimate("ring", 2e5), new Estimate("flat", 1e9));

  @TempDir Path directory;

  private static Race race(long bytes, double ringNanos) {
    Race race = new Race(new Subject(Collective.ALL_REDUCE), bytes, ESTIMATES);
    race.record("tree", 100);
    race.record("ring", ringNanos);
    race.record("ring", 1e6);
    return race;
  }

  @Test
  void rulesCoverOnlyClearWins() {
    List<Race> races = List.of(race(64, 50), race(256, 90), race(1024, 95), race(4096, 10));

    assertThat(races.getFirst().entrants()).containsExactly("tree", "ring");
    assertThat(Race.rules(races))
        .isEqualTo(Rule.parseAll("all_reduce:0-512=ring,all_reduce:2049-8k=ring"));
  }

  @Test
  @Tag("long")
  @Timeout(300)
  void writesAFileThatAJobOfAnotherSizeCanUse() throws Exception {
    Shell.build();
    String tune = "TUTTI_SIMULATED_HOSTS=2 tutti tune --ranks 3 -e 64 --passes 1";
    Shell.Result result = new Shell(directory).run("export TUTTI_TUNING=tutti.tuning; " + tune);

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).containsPattern("exclusive_scan +64 ").contains("3 ranks on 2 hosts");
    assertThat(TuningFile.read(directory.resolve("tutti.tuning").toString()).constants())
        .containsKeys(Constant.HOP, Constant.WIRE);
    String bench =
        "TUTTI_TUNING=tutti.tuning tutti bench all_reduce -t 4 -b 1K -e 1K --jit-warmup 0";
    assertThat(new Shell(directory).run(bench).out()).contains(": 0 OK");
    assertThat(new Shell(directory).run(tune).err()).containsOnlyOnce("tutti.tuning exists");
  }

  @Test
  @Tag("long")
  void ranksWithDifferentFilesAreToldTheDifference() throws Exception {
    Shell.build();
    Files.writeString(directory.resolve("0"), "format=1\nhop=5\nbarrier=tree\nreduce:0-4k=flat");
    Files.writeString(directory.resolve("1"), "format=1\nbarrier=tree\nreduce:0-8k=flat\nHOP=5.0");
    Shell.Result result =
        new Shell(directory)
            .run(
                """
                mkdir -m 700 job; export TUTTI_SIZE=2 TUTTI_RENDEZVOUS=file://$PWD/job
                for rank in 0 1; do TUTTI_RANK=$rank TUTTI_TUNING=$rank tutti bench reduce -T 60 & done
                wait
                """);

    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .containsPattern(
            "disagree on reduce in the file of TUTTI_TUNING: rank 0 has reduce:0-4k=flat.* has reduce:0-8k=flat");
  }
}
