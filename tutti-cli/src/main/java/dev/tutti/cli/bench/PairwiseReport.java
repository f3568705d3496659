package dev.tutti.cli.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tutti.Communicator;
import dev.tutti.cli.report.CsvOutput;
import dev.tutti.cli.report.Diagnosis;
import dev.tutti.cli.report.Link;
import dev.tutti.cli.report.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Locale;

/** Runs {@code tutti bench pairwise}, and gives its results in each form. */
final class PairwiseReport {
  private PairwiseReport() {}

  /** Returns whether every link has the least bandwidth asked for, on every rank. */
  static boolean run(Plan plan, Communicator world, PrintWriter out) throws IOException {
    Options options = plan.options();
    boolean reports = world.rank() == 0;
    boolean passed;
    // The files come first, so that a wrong name wastes no measurement.
    try (Writer json =
            reports && options.jsonFile != null ? NewFile.create(options.jsonFile) : null;
        Writer csv = reports && options.csvFile != null ? NewFile.create(options.csvFile) : null) {
      List<Link> links = Pairwise.measure(plan, world);
      long below = links.stream().filter(link -> link.bandwidth() < plan.minBusBandwidth()).count();
      passed = below == 0;
      if (reports) {
        print(links, out);
        if (plan.minBusBandwidth() > 0) {
          out.println("# Links below the minimum : " + below + " " + Table.verdict(passed));
        }
      }
      if (json != null) {
        writeJson(links, json);
      }
      if (csv != null) {
        new CsvOutput(csv)
            .write(new Run("", Run.PAIRWISE, world.size(), 0, List.of(), links, List.of()));
      }
    }
    world.barrier(); // As at the end of a sweep.
    return passed;
  }

  private static void print(List<Link> links, PrintWriter out) {
    int width =
        Math.max(4, links.stream().mapToInt(link -> link.from().length()).max().orElseThrow());
    String hosts = "%-" + width + "s %2s %-" + width + "s";
    out.println("# tutti bench pairwise, Tutti format " + Run.FORMAT_VERSION);
    String heading = "# " + hosts + "  %12s  %10s  %10s%n";
    out.printf(heading, "from", "", "to", "size", "latency", "bandwidth");
    out.printf(heading, "", "", "", "(B)", "(us)", "(GB/s)");
    String row = "  " + hosts + "  %12d  %10.2f  %10.4f%n";
    for (Link link : links) {
      out.printf(
          Locale.ROOT,
          row,
          link.from(),
          "->",
          link.to(),
          link.bytes(),
          link.latencyMicros(),
          link.bandwidth());
    }
    Diagnosis diagnosis = new Diagnosis(links);
    out.printf(Locale.ROOT, "# Typical bandwidth : %.4f%n", diagnosis.typicalBandwidth());
    List<String> findings = diagnosis.findings();
    findings.forEach(finding -> out.println("# " + finding));
    if (findings.isEmpty()) {
      out.println("# No link is below half of that.");
    }
  }

  private static void writeJson(List<Link> links, Writer file) throws IOException {
    try (JsonGenerator json = new JsonFactory().createGenerator(file).useDefaultPrettyPrinter()) {
      json.writeStartObject();
      json.writeNumberField("tutti_format_version", Run.FORMAT_VERSION);
      json.writeArrayFieldStart("links");
      for (Link link : links) {
        json.writeStartObject();
        json.writeStringField("from", link.from());
        json.writeStringField("to", link.to());
        json.writeNumberField("size", link.bytes());
        json.writeNumberField("latency_us", link.latencyMicros());
        json.writeNumberField("bandwidth", link.bandwidth());
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeArrayFieldStart("findings");
      for (String finding : new Diagnosis(links).findings()) {
        json.writeString(finding);
      }
      json.writeEndArray();
      json.writeEndObject();
    }
  }
}
