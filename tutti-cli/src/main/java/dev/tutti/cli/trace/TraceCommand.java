package dev.tutti.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.cli.help.HelpOption;
import dev.tutti.trace.TraceFormat;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tutti trace}. */
@Command(
    name = "trace",
    description = "Tally a recorded job's calls, and name its straggler.",
    sortOptions = false)
public final class TraceCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DIR", description = "What run --trace or TUTTI_TRACE recorded.")
  String folder = "";

  @Option(names = "--per-rank", description = "Add a tally for each rank.")
  boolean perRank;

  @Option(names = "--per-host", description = "Add a tally for each host.")
  boolean perHost;

  @Option(names = "--json", description = "Print all of that as JSON.")
  boolean json;

  @Option(names = "--events", description = "Print every call instead, in order of time.")
  boolean events;

  @Option(
      names = "--timeline",
      paramLabel = "FILE.json",
      description = "Also write a file for Perfetto.")
  @Nullable String timeline;

  @Option(names = "--job", paramLabel = "ID", description = "The job to read, if not the newest.")
  @Nullable String job;

  @Mixin HelpOption help = new HelpOption();

  TraceCommand() {}

  @Override
  public Integer call() throws IOException {
    if (events && (json || perRank || perHost)) {
      throw new IllegalArgumentException(
          "--events takes none of --json, --per-rank and --per-host");
    }
    if (timeline != null && timeline.endsWith(TraceFormat.SUFFIX)) {
      throw new IllegalArgumentException("--timeline must not end in .trace, as recorded files do");
    }
    // Not System.out, which would hide that a pipe has been closed.
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
    try (Trace trace = Trace.open(Path.of(folder), job)) {
      Analysis analysis = new Analysis(trace);
      if (timeline != null) {
        writeTimeline(analysis, Path.of(timeline));
      }
      print(analysis, out);
      out.flush();
      trace.damage.forEach(damage -> System.err.println("tutti trace: " + damage));
      return trace.damage.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  private void print(Analysis analysis, PrintWriter out) throws IOException {
    if (events) {
      analysis.trace.notes.forEach(System.err::println);
      EventList.print(analysis, out);
    } else if (json) {
      JsonSummary.write(analysis.summarize(), out);
    } else {
      new TextSummary(analysis.summarize(), out).print(perRank, perHost);
    }
  }

  private static void writeTimeline(Analysis analysis, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      Timeline.write(analysis, out);
    } catch (IOException e) {
      throw new IOException("cannot write the --timeline: " + e, e);
    }
  }
}
