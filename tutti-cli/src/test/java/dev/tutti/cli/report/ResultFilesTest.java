package dev.tutti.cli.report;

import static dev.tutti.cli.report.Metric.ALGBW_GB_S;
import static dev.tutti.cli.report.Metric.BUSBW_GB_S;
import static dev.tutti.cli.report.Metric.TIME_US;
import static dev.tutti.cli.report.Metric.WRONG;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultFilesTest {
  private static Run read(String text) throws IOException {
    List<Run> runs = ResultFiles.parse("run", text);
    assertThat(runs).hasSize(1);
    return runs.getFirst();
  }

  private static String csv(Run run) throws IOException {
    StringWriter text = new StringWriter();
    new CsvOutput(text).write(run);
    return text.toString();
  }

  @Test
  void aTableBecomesCsv() throws IOException {
    assertThat(csv(read(Logs.CURRENT)).lines().skip(1))
        .containsExactly(
            "1,run,all_reduce,2,2,1024,256,float,sum,-1,out-of-place,20.5,0.05,0.05,0,,,,,,,,",
            "1,run,all_reduce,2,2,1024,256,float,sum,-1,in-place,21.25,0.05,0.05,0,,,,,,,,",
            "1,run,all_reduce,2,2,1048576,262144,float,sum,-1,out-of-place,10486,0.1,0.1,3,,,,,,,,",
            "1,run,all_reduce,2,2,1048576,262144,float,sum,-1,in-place,11000,0.09,0.09,,,,,,,,,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[1,0]<stdout>:",
        " 0: ",
        "[0] ",
        "2027-01-04T12:00:00.1Z job-0 ",
        "\u001b[32m0\t"
      })
  void aLaunchersTagsAndNoiseChangeNothing(String tag) throws IOException {
    String noise = "Warning: Permanently added '10.0.0.2' to the list of 2 known hosts.\n";
    for (String log : List.of(Logs.CURRENT, Logs.PAIRWISE)) {
      String tagged = log.replaceAll("(?m)^", tag).replace("\n", "\n" + noise);
      assertThat(read(noise + tagged)).isEqualTo(read(log));
    }
  }

  @Test
  void aRowThatNcclInterruptsIsPutTogether() throws IOException {
    String info = "10-0-0-1:42:42 [0] NCCL INFO Launch mode 1 2 3 4\n";
    String log =
        Logs.CURRENT
            .replace("-1    20.50", "-1" + info + info + "0:    20.50")
            .replace("0.10       3", "0.10       3" + info);

    assertThat(read(log)).isEqualTo(read(Logs.CURRENT));
  }

  @Test
  void windowsEncodingsChangeNothing(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("run");
    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      for (String text : List.of(Logs.CURRENT, csv(read(Logs.CURRENT)))) {
        Files.writeString(file, "\ufeff" + text.replaceAll("\\R", "\r\n"), charset);
        assertThat(ResultFiles.read(List.of(file))).containsExactly(read(Logs.CURRENT));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          size count type redop | time algbw busbw error      | sum   | 9.0 2 3 0e+00     | sum  | -1
          size count type root  | time algbw busbw error      | 1     | 9 2 3 0e+00       | none | 1
          size count type       | time algbw busbw error      | ''    | 9 2 3 0e+00       | none | -1
          bytes N type op root  | time algbw busbw res        | max 1 | 0.009 2 3 0e+00   | max  | 1
          size count type redop root | cputime algbw busbw #wrong i_min | -1 | 9 2 3 0 7  | none | -1
          ''                    | ''                          | avg 0 | 9 2 3 0           | avg  | 0
          """)
  void everyLayoutIsRead(
      String leading, String headings, String cells, String half, String op, int root)
      throws IOException {
    Run run =
        read("# %s %s %<s\n  64 32 bfloat16 %s %s %<s\n".formatted(leading, headings, cells, half));

    var figures = Map.of(TIME_US, 9.0, ALGBW_GB_S, 2.0, BUSBW_GB_S, 3.0, WRONG, 0.0);
    assertThat(run.measurements())
        .containsExactly(
            new Measurement(64, 32, "bfloat16", op, root, false, figures),
            new Measurement(64, 32, "bfloat16", op, root, true, figures));
  }

  @Test
  void oneLogMayHoldSeveralRuns() throws IOException {
    String unnamed = Logs.CURRENT.replaceAll("# Collective.*\n", "");
    String log = Logs.CURRENT + unnamed + "+ srun reduce_scatter_perf -b 1K\n" + unnamed;

    assertThat(ResultFiles.parse("AllGather.log", log + Logs.PAIRWISE))
        .extracting(Run::collective)
        .containsExactly("all_reduce", "all_gather", "reduce_scatter", "pairwise");
  }

  @Test
  void whatIsLeftOutIsSaid() throws IOException {
    Run cut = read(Logs.CURRENT.substring(0, Logs.CURRENT.indexOf("1.1e+04")));
    assertThat(cut.measurements()).hasSize(2);
    assertThat(cut.warnings()).hasSize(2).first().asString().startsWith("Line 13 is left out");
    assertThat(read(Logs.CURRENT.replace("20.50", "20,50")).warnings())
        .singleElement()
        .asString()
        .startsWith("Line 12");
    assertThat(read(Logs.CURRENT.replace("0 OK", "3 FAILED")).warnings())
        .containsExactly("The run failed: Out of bounds values : 3 FAILED");
  }

  @Test
  void csvReadsBackAfterASpreadsheet() throws IOException {
    for (Run run : List.of(read(Logs.CURRENT), read(Logs.PAIRWISE))) {
      String csv = csv(run);
      String german = csv.replace(',', ';').replace('.', ',').replace("1048576", "1.048.576");
      String titled =
          "My results,,\n\n" + csv.replace("\r\n", "\n,,,\n").replace("size_bytes", "Size Bytes");
      assertThat(List.of(read(csv), read(german), read(titled))).containsOnly(run);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+a", "-a", "@a", "\t=a", " =a", "'a"})
  void formulasStayText(String name) throws IOException {
    Run run = read(Logs.CURRENT).named(name, "all_reduce");

    assertThat(csv(run)).contains("1,'" + name + ",");
    assertThat(read(csv(run))).isEqualTo(run);
  }

  @Test
  void whatCannotBeReadIsNamed() throws IOException {
    String csv = csv(read(Logs.CURRENT));
    Map.of(
            "nothing here",
            "holds no results",
            "{\"results\": [\n",
            "not valid JSON at line 2",
            "{\"tutti_format_version\": 2}",
            "it has format 2",
            Logs.PAIRWISE.replace("format 1", "format 3"),
            "it has format 3",
            csv.replace("\n1,", "\n4,"),
            "row 2: it has format 4",
            csv.replace("1048576", "1.04858E+06"),
            "row 4: size_bytes is '1.04858E+06'",
            csv.replace("21.25", "\"21,25\""),
            "row 2: time_us is '20.5'",
            csv.toUpperCase(Locale.ROOT).replace("FORMAT_", ""),
            "no format_version column")
        .forEach(
            (text, message) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> read(text))
                    .withMessageContaining(message));
  }
}
