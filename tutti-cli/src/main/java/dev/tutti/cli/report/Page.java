package dev.tutti.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The report as one HTML file. Users' text enters it only as JSON, from which the page's script
 * makes text nodes.
 */
final class Page {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

  /** A larger heat map can be neither read nor drawn quickly. */
  private static final int MAX_MAPPED_HOSTS = 128;

  /**
   * A pairwise run.
   *
   * @param links those between the hosts that are shown
   */
  record HeatMap(
      String name,
      int hosts,
      double typical,
      List<String> findings,
      List<Link> links,
      List<Link> slow) {}

  private Page() {}

  static String of(String title, List<Run> runs, List<TraceView> traces) throws IOException {
    Map<String, Object> data =
        Map.of(
            "title",
            title,
            "traces",
            traces,
            "runs",
            runs.stream().filter(run -> run.links().isEmpty()).toList(),
            "heatMaps",
            runs.stream().filter(run -> !run.links().isEmpty()).map(Page::heatMap).toList());
    // Without a '<', nothing can end the script element that holds it.
    String json = new ObjectMapper().writeValueAsString(data).replace("<", "\\u003c");
    return Pattern.compile("\\{\\{(\\S+)}}")
        .matcher(resource("page.html"))
        .replaceAll(
            slot ->
                Matcher.quoteReplacement(
                    slot.group(1).equals("data")
                        ? json
                        : resource(slot.group(1).replace("uplot/", UPLOT))));
  }

  private static HeatMap heatMap(Run run) {
    Diagnosis diagnosis = new Diagnosis(run.links());
    List<String> hosts = diagnosis.mostSuspectFirst();
    Set<String> shown = new HashSet<>(hosts.subList(0, Math.min(hosts.size(), MAX_MAPPED_HOSTS)));
    List<Link> links =
        run.links().stream()
            .filter(link -> shown.contains(link.from()) && shown.contains(link.to()))
            .toList();
    return new HeatMap(
        run.name(),
        hosts.size(),
        diagnosis.typicalBandwidth(),
        diagnosis.findings(),
        links,
        links.stream().filter(diagnosis::isSlow).toList());
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
