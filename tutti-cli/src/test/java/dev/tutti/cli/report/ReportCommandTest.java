package dev.tutti.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Prerequisites;
import dev.tutti.Tutti;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/tutti report}, and its page in a browser. */
@Tag("long")
class ReportCommandTest {
  private static final String MARKUP = "<img/src=x>";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Test
  void benchsThreeFormsHoldTheSameResults() throws Exception {
    run(
        "tutti bench reduce --ranks 2 -b 1K -e 4K -f 4 --jit-warmup 0 --percentiles -I 1 -S 1 -J j --csv c >t");

    List<Run> runs =
        ResultFiles.read(
            List.of(directory.resolve("j"), directory.resolve("c"), directory.resolve("t")));
    assertThat(runs).hasSize(3);
    for (Run run : runs) {
      assertThat(run.measurements().getFirst().figures()).hasSize(Metric.values().length);
      assertThat(run)
          .usingRecursiveComparison()
          .ignoringFields("name")
          // The table has two decimals, and fewer for long times.
          .withEqualsForType((a, b) -> Math.abs(a - b) <= 0.006 + 1e-4 * a, Double.class)
          .isEqualTo(runs.getFirst());
    }
  }

  @Test
  void thePageDrawsRunsAndLinksAndKeepsMarkupAsText() throws Exception {
    Files.writeString(directory.resolve("<b>{{data}}.log"), Logs.CURRENT);
    Files.writeString(directory.resolve("other.log"), Logs.CURRENT.replace("20.50", "41.00"));
    Files.writeString(directory.resolve("links"), Logs.PAIRWISE.replaceAll("\\bc\\b", MARKUP));
    run("tutti report *.log links --title '</script><!--$1' -o page.html");

    assertThat(directory.resolve("page.html")).content().contains("Permission is hereby granted");
    assertThat(render("page.html"))
        .contains("<h1>&lt;/script&gt;&lt;!--$1</h1>", "&lt;b&gt;{{data}}.log", ">0.50")
        .contains("Slow link: a -&gt; &lt;img/src=x&gt; at 0.100 GB/s")
        .containsOnlyOnce("class=\"slow\"")
        .containsPattern("(?s)<canvas.*<canvas")
        .doesNotContainPattern(">[^<]*<(img|b>)");
  }

  @Test
  void thePageNamesATracesStraggler() throws Exception {
    run(
        "tutti run -n 2 --trace t -cp \"$CLASSES\" '%s' && tutti report t -o page.html"
            .formatted(LateRank.class.getName()));

    assertThat(render("page.html"))
        .containsPattern("Rank 1 on \\S+ kept the others waiting longest")
        .containsPattern(">barrier</td>.*?>6</td>");
  }

  /** Rank 1 comes late to each barrier. */
  static final class LateRank {
    public static void main(String[] args) throws InterruptedException {
      try (Communicator comm = Tutti.connect()) {
        for (int call = 0; call < 3; call++) {
          Thread.sleep(700L * comm.rank());
          comm.barrier();
        }
      }
    }
  }

  @Test
  void aSlipDestroysNothing() throws Exception {
    Files.writeString(directory.resolve("a.csv"), Logs.CURRENT);
    Files.writeString(directory.resolve("old.html"), "kept");

    for (String flags :
        List.of("a.csv -o ./a.csv", "a.csv none -o old.html", "old.html -o a.log")) {
      assertThat(new Shell(directory).run("tutti report " + flags).status()).as(flags).isEqualTo(2);
    }
    assertThat(directory.resolve("a.csv")).hasContent(Logs.CURRENT);
    assertThat(directory.resolve("old.html")).hasContent("kept");
  }

  /** Returns what a page's scripts have made of its main element, in a browser with no network. */
  private String render(String page) throws Exception {
    Prerequisites.programs("chromium");
    Result browser =
        run(
            """
            exec 3>&1 # The pipe below ends only when the browser's helpers have left its profile.
            timeout 100 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
              --disable-background-networking --disable-component-update --user-data-dir=profile \
              --host-resolver-rules='MAP * ~NOTFOUND' $([[ $EUID = 0 ]] && echo --no-sandbox) \
              --enable-logging=stderr --dump-dom "file://$PWD/%s" 2>&1 >&3 | cat >&2
            """
                .formatted(page));
    assertThat(browser.err()).doesNotContain(":CONSOLE");
    return browser
        .out()
        .substring(browser.out().indexOf("<main>"), browser.out().indexOf("</main>"));
  }

  private Result run(String script) throws Exception {
    Result result = new Shell(directory).run(script);
    assertThat(result.status()).as(result.err()).isZero();
    return result;
  }
}
