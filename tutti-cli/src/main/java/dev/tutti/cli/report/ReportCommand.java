package dev.tutti.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import dev.tutti.cli.help.HelpOption;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tutti report}. */
@Command(name = "report", description = "Make a page or CSV from benchmark results and traces.")
public final class ReportCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "Output of tutti bench or nccl-tests, as text, JSON or CSV; or a trace folder.")
  List<Path> inputs = List.of();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "A name that ends in .html or .csv. Without it, CSV goes to stdout.")
  @Nullable Path output;

  @Option(names = "--title", paramLabel = "TEXT", description = "The page's heading.")
  String title = "Tutti report";

  @Mixin HelpOption help = new HelpOption();

  ReportCommand() {}

  @Override
  public Integer call() throws IOException {
    boolean isPage = output != null && checkIsPage(output);
    List<TraceView> traces = new ArrayList<>();
    for (Path folder : inputs.stream().filter(Files::isDirectory).toList()) {
      if (!isPage) {
        throw new IllegalArgumentException(
            folder
                + " is a folder, and a trace has no CSV form; add -o report.html, or use tutti trace");
      }
      traces.add(TraceView.read(folder));
    }
    List<Run> runs = ResultFiles.read(inputs.stream().filter(not(Files::isDirectory)).toList());
    for (Run run : runs) {
      run.warnings()
          .forEach(each -> System.err.println("tutti report: " + run.name() + ": " + each));
    }
    byte[] text = (isPage ? Page.of(title, runs, traces) : csv(runs)).getBytes(UTF_8);
    if (output == null) {
      System.out.write(text);
      return System.out.checkError() ? ExitCode.SOFTWARE : ExitCode.OK;
    }
    try {
      Files.write(output, text);
    } catch (IOException e) {
      throw new IOException("cannot write the --output: " + e, e);
    }
    return ExitCode.OK;
  }

  /** Refuses a name that may be a slip, since writing to it could destroy results. */
  private boolean checkIsPage(Path file) throws IOException {
    String name = file.toString().toLowerCase(Locale.ROOT);
    if (!name.matches("(?s).*\\.(html?|csv)")) {
      throw new IllegalArgumentException("--output must end in .html or .csv, unlike " + file);
    }
    for (Path input : inputs) {
      if (Files.exists(file) && Files.exists(input) && Files.isSameFile(file, input)) {
        throw new IllegalArgumentException("--output would overwrite the input " + input);
      }
    }
    return !name.endsWith(".csv");
  }

  private static String csv(List<Run> runs) throws IOException {
    StringWriter text = new StringWriter();
    try (CsvOutput csv = new CsvOutput(text)) {
      for (Run run : runs) {
        csv.write(run);
      }
    }
    return text.toString();
  }
}
