package dev.tutti.cli.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tutti.cli.bench.Row.Half;
import dev.tutti.cli.report.Metric;
import dev.tutti.cli.report.Run;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JSON that nccl-tests writes. A run that fails leaves a valid document with no footer. */
final class JsonReport implements Report, Closeable {
  /** The version of nccl-tests' format that this follows. */
  private static final int VERSION = 3;

  /** Reports get passed around, so they hold only the variables that explain a result. */
  private static final String REPORTED_VARIABLES =
      "NCCL_TESTS_.*|TUTTI_(ALGORITHMS|COST_MODEL|NATIVE|NCCL|TIMEOUT|TRANSPORTS|TUNING)";

  private final Plan plan;
  private final Options options;
  private final List<String> arguments;
  private final JsonGenerator json;

  JsonReport(Plan plan, List<String> arguments, Path file) throws IOException {
    this.plan = plan;
    this.options = plan.options();
    this.arguments = arguments;
    json = new JsonFactory().createGenerator(NewFile.create(file)).useDefaultPrettyPrinter();
  }

  @Override
  public void begin(List<Member> members, long maxBytes, String devicePath) throws IOException {
    json.writeStartObject();
    json.writeNumberField("version", VERSION);
    json.writeNumberField("tutti_format_version", Run.FORMAT_VERSION);
    json.writeStringField("start_time", Instant.now().toString());
    writeStrings(
        "args", Stream.concat(Stream.of(plan.operation().programName()), arguments.stream()));
    writeStrings(
        "env",
        System.getenv().entrySet().stream()
            .filter(variable -> variable.getKey().matches(REPORTED_VARIABLES))
            .map(variable -> variable.getKey() + "=" + variable.getValue())
            .sorted());
    json.writeNumberField("nccl_version", 0);
    if (plan.usesGpus()) {
      json.writeStringField("device_path", devicePath);
    }
    writeConfiguration(members, maxBytes);
    json.writeArrayFieldStart("results");
  }

  private void writeConfiguration(List<Member> members, long maxBytes) throws IOException {
    json.writeObjectFieldStart("config");
    json.writeNumberField("nthreads", options.threads);
    json.writeNumberField("ngpus", options.gpus);
    json.writeNumberField("minimum_bytes", options.minBytes);
    json.writeNumberField("maximum_bytes", maxBytes);
    if (options.stepFactor > 1) {
      json.writeNumberField("step_factor", options.stepFactor);
    } else {
      json.writeNumberField("step_bytes", options.stepBytes);
    }
    json.writeNumberField("warmup_iters", options.warmUpRounds);
    json.writeNumberField("iterations", options.rounds);
    json.writeNumberField("aggregated_iterations", options.callsPerRound);
    json.writeNumberField("validation", options.checks);
    json.writeNumberField("graph", options.cudaGraph);
    json.writeNumberField("blocking_collectives", options.blocking);
    writeTruth("per_iter_timing", options.perRoundTiming != 0);
    json.writeNumberField("per_iter_skip", options.skippedRounds);
    writeTruth("parallel_init", options.parallelInit != 0);
    json.writeStringField("memory_kind", options.memoryKind);
    json.writeArrayFieldStart("devices");
    for (Member member : members) {
      json.writeStartObject();
      json.writeNumberField("rank", member.rank());
      json.writeNumberField("group", member.group());
      json.writeNumberField("pid", member.pid());
      json.writeStringField("hostname", member.host());
      json.writeNumberField("device", member.card().index());
      json.writeStringField("device_hex", member.card().bus());
      json.writeStringField("device_info", member.card().name());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  @Override
  public void add(Row row) throws IOException {
    json.writeStartObject();
    json.writeNumberField("size", row.trial().bytes());
    json.writeNumberField("count", row.trial().count);
    json.writeStringField("type", row.typeName());
    json.writeStringField("redop", row.operatorName());
    json.writeStringField("root", "%6s".formatted(row.trial().root));
    writeHalf("out_of_place", row.outOfPlace());
    writeHalf("in_place", row.inPlace());
    json.writeNumberField("actual_iterations", options.rounds);
    json.writeStringField("experiment_name", "");
    json.writeEndObject();
    json.flush();
  }

  private void writeHalf(String name, Half half) throws IOException {
    json.writeObjectFieldStart(name);
    json.writeNumberField(options.cpuTime == 1 ? "cpu_time" : "time", half.timing().micros());
    json.writeNumberField("alg_bw", half.algorithmBandwidth());
    json.writeNumberField("bus_bw", half.busBandwidth());
    if (half.wrong().isPresent()) {
      json.writeNumberField("nwrong", half.wrong().getAsLong());
    } else {
      json.writeNullField("nwrong");
    }
    if (options.perRoundTiming == 1) {
      writeSpread(half.timing());
    }
    for (Map.Entry<Metric, Double> figure : half.singleCalls().entrySet()) {
      json.writeNumberField(figure.getKey().jsonField, figure.getValue());
    }
    json.writeEndObject();
  }

  private void writeSpread(Timing timing) throws IOException {
    json.writeNumberField("min_us", timing.statistics().getMin());
    json.writeNumberField("max_us", timing.statistics().getMax());
    json.writeNumberField("avg_us", timing.statistics().getAverage());
    for (int percent : List.of(50, 95, 99)) {
      json.writeNumberField("p" + percent + "_us", timing.percentile(percent));
    }
    json.writeNumberField("stdev_us", timing.standardDeviation());
    json.writeNumberField("cv_pct", timing.variationPercent());
    json.writeArrayFieldStart("times_us");
    for (double micros : timing.rounds()) {
      json.writeNumber(micros);
    }
    json.writeEndArray();
  }

  @Override
  public void end(Summary summary) throws IOException {
    json.writeEndArray();
    json.writeObjectFieldStart("out_of_bounds");
    json.writeNumberField("count", summary.wrong());
    writeTruth("okay", summary.wrong() == 0);
    json.writeEndObject();
    json.writeObjectFieldStart("average_bus_bandwidth");
    json.writeNumberField("bandwidth", summary.busBandwidth());
    if (plan.minBusBandwidth() > 0) {
      writeTruth("okay", summary.fastEnough());
    } else {
      json.writeStringField("okay", "unchecked");
    }
    json.writeEndObject();
    json.writeNumberField("first_call_us", summary.firstCallMicros());
    writeStrings("errors", Stream.empty());
    json.writeStringField("end_time", Instant.now().toString());
    json.writeEndObject();
    json.flush();
  }

  /** This version of the format has its booleans in quotes. */
  private void writeTruth(String name, boolean value) throws IOException {
    json.writeStringField(name, String.valueOf(value));
  }

  private void writeStrings(String name, Stream<String> values) throws IOException {
    String[] array = values.toArray(String[]::new);
    json.writeFieldName(name);
    json.writeArray(array, 0, array.length);
  }

  @Override
  public void close() throws IOException {
    json.close();
  }
}
