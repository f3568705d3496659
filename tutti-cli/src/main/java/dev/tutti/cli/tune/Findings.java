package dev.tutti.cli.tune;

import dev.tutti.tuning.Costs.Constant;
import dev.tutti.tuning.Scope;
import dev.tutti.tuning.Tuning;
import dev.tutti.tuning.TuningFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** What tuning has found, which rank 0 prints and writes to a file. */
record Findings(Map<Constant, Double> constants, Scope scope, List<Race> races) {
  /** Fails before the measuring, and spares a file that may have been edited. */
  static void requireNew(Path file) {
    Path folder = file.toAbsolutePath().resolveSibling(".");
    if (Files.exists(file) || !Files.isWritable(folder)) {
      String problem =
          Files.exists(file) ? " exists; remove it" : " is not in a writable folder; make one";
      throw new IllegalArgumentException(file + problem + ", or choose another --output");
    }
  }

  void write(Path file) throws IOException {
    System.out.println(Race.headings());
    races.forEach(race -> System.out.println(race.row()));
    Tuning tuning =
        new Tuning(
            constants,
            Race.rules(races).stream().map(rule -> new Tuning.Choice(scope, rule)).toList());
    String heading =
        "# Measured by tutti tune with %s at %s.\n"
            .formatted(scope, Instant.now().truncatedTo(ChronoUnit.SECONDS));
    Files.writeString(file, heading + TuningFile.format(tuning), StandardOpenOption.CREATE_NEW);
    System.out.println(
        "# Constants: "
            + constants.size()
            + ". Rules for "
            + scope
            + ": "
            + tuning.choices().size()
            + ".");
    System.out.println("# To use them, set TUTTI_TUNING=" + file.toAbsolutePath());
  }
}
