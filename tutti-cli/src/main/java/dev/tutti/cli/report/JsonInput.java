package dev.tutti.cli.report;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the JSON that {@code -J} writes, in nccl-tests and in Tutti. */
final class JsonInput {
  private static final Pattern START = Pattern.compile("\\s*\\{\\s*\"");

  private JsonInput() {}

  static boolean accepts(String text) {
    return START.matcher(text).lookingAt();
  }

  static List<Run> read(String name, String text) throws IOException {
    try (MappingIterator<JsonNode> documents =
        new ObjectMapper().readerFor(JsonNode.class).readValues(text)) {
      return documents.readAll().stream().map(json -> run(name, json)).toList();
    } catch (JacksonException e) {
      throw new IllegalArgumentException(
          "it is not valid JSON at line %d: %s"
              .formatted(
                  e.getLocation() == null ? 1 : e.getLocation().getLineNr(),
                  e.getOriginalMessage()),
          e);
    }
  }

  private static Run run(String name, JsonNode json) {
    Run.requireReadable(json.path("tutti_format_version").asLong(Run.FORMAT_VERSION));
    List<Link> links = json.path("links").valueStream().map(JsonInput::link).toList();
    List<Measurement> measurements = new ArrayList<>();
    for (JsonNode row : json.path("results")) {
      for (String half : List.of("out_of_place", "in_place")) {
        if (row.path(half).isObject()) {
          measurements.add(measurement(row, half));
        }
      }
    }
    JsonNode devices = json.at("/config/devices");
    return new Run(
        name,
        links.isEmpty() ? Programs.namedIn(json.at("/args/0").asText()) : Run.PAIRWISE,
        devices.size(),
        new HashSet<>(devices.findValuesAsText("hostname")).size(),
        measurements,
        links,
        links.isEmpty() && !json.has("out_of_bounds")
            ? List.of("The run did not finish.")
            : List.of());
  }

  private static Measurement measurement(JsonNode row, String halfName) {
    JsonNode half = row.path(halfName);
    Map<Metric, Double> figures = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      String field =
          metric == Metric.TIME_US && half.has("cpu_time") ? "cpu_time" : metric.jsonField;
      if (half.hasNonNull(field)) {
        figures.put(metric, number(half, field));
      }
    }
    return new Measurement(
        (long) number(row, "size"),
        (long) number(row, "count"),
        row.path("type").asText(),
        row.path("redop").asText().strip(),
        row.path("root").asInt(-1),
        halfName.equals("in_place"),
        figures);
  }

  private static Link link(JsonNode link) {
    return new Link(
        link.path("from").asText(),
        link.path("to").asText(),
        (long) number(link, "size"),
        number(link, "latency_us"),
        number(link, "bandwidth"));
  }

  private static double number(JsonNode parent, String field) {
    double value = parent.path(field).asDouble(Double.NaN);
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException(
          "a result's %s is '%s', not a number".formatted(field, parent.path(field).asText()));
    }
    return value;
  }
}
