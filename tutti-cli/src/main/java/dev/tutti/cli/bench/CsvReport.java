package dev.tutti.cli.bench;

import dev.tutti.cli.report.CsvOutput;
import dev.tutti.cli.report.Run;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The rows of a sweep as CSV. Each is in the file as soon as it has been measured. */
final class CsvReport implements Report, Closeable {
  private final Plan plan;
  private final CsvOutput csv;
  private int ranks;
  private int hosts;

  CsvReport(Plan plan, Path file) throws IOException {
    this.plan = plan;
    csv = new CsvOutput(NewFile.create(file));
  }

  @Override
  public void begin(List<Member> members, long maxBytes, String devicePath) {
    ranks = members.size();
    hosts = (int) members.stream().map(Member::host).distinct().count();
  }

  @Override
  public void add(Row row) throws IOException {
    String collective = Vocabulary.COLLECTIVES.nameOf(plan.operation());
    csv.write(new Run("", collective, ranks, hosts, row.measurements(), List.of(), List.of()));
  }

  @Override
  public void end(Summary summary) {}

  @Override
  public void close() throws IOException {
    csv.close();
  }
}
