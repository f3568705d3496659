package dev.tutti.cli.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Finds the network plugin that NCCL would load, by NCCL's rules. */
final class NetPlugin {
  private static final String VARIABLE = "NCCL_NET_PLUGIN";
  private static final String FACT = "NCCL plugin";
  private static final String NONE = "none, so NCCL uses its own InfiniBand or socket transport";

  private final Sheet sheet;
  private final String host;
  private final String nccl;

  /** Takes the name by which NCCL is loaded. */
  NetPlugin(Sheet sheet, String host, String nccl) {
    this.sheet = sheet;
    this.host = host;
    this.nccl = nccl;
  }

  /** Shows each that loads, in order, since NCCL takes the first of them that finds a device. */
  void describe() throws IOException {
    Optional<String> setting = setting(System.getenv());
    List<String> names = setting.map(NetPlugin::names).orElse(List.of("libnccl-net.so"));
    boolean any = false;
    for (String name : names) {
      PluginProbe.Finding finding = probe(name);
      String plugin = "NCCL's network plugin %s on %s ".formatted(name, host);
      switch (finding.outcome()) {
        case LOADS -> {
          sheet.fact(any ? "or else" : FACT, finding.text());
          any = true;
        }
        case ABSENT -> {
          if (setting.isPresent()) {
            sheet.warning(
                plugin + "is not found, and NCCL will do without it.",
                "Put its folder in LD_LIBRARY_PATH, or correct " + VARIABLE + ".");
          }
        }
        case UNUSABLE ->
            sheet.warning(
                plugin + "is unusable, and NCCL will do without it: " + finding.text(),
                "Install a build for this NCCL, and put its libraries in LD_LIBRARY_PATH.");
        case FATAL -> {
          sheet.fact(any ? "or else" : FACT, name + " " + finding.text());
          sheet.warning(
              plugin + finding.text() + ", as it would in a job on GPUs.",
              "Reinstall it, or set " + VARIABLE + "=none.");
          return;
        }
      }
    }
    if (!any) {
      sheet.fact(FACT, NONE);
    }
  }

  private static List<String> names(String setting) {
    return setting.equalsIgnoreCase("none")
        ? List.of()
        : Arrays.stream(setting.split(",")).filter(name -> !name.isEmpty()).toList();
  }

  /** The environment wins over the user's file, and that over the system's. */
  private static Optional<String> setting(Map<String, String> environment) {
    String named = environment.getOrDefault("NCCL_CONF_FILE", "");
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    return Optional.ofNullable(environment.get(VARIABLE))
        .or(() -> settingIn(named.isEmpty() ? Path.of(home, ".nccl.conf") : Path.of(named)))
        .or(() -> settingIn(Path.of("/etc/nccl.conf")));
  }

  private static Optional<String> settingIn(Path file) {
    try {
      return Files.readAllLines(file, ISO_8859_1).stream()
          .filter(line -> line.startsWith(VARIABLE + "="))
          .map(line -> line.substring(VARIABLE.length() + 1))
          .findFirst();
    } catch (IOException _) {
      return Optional.empty(); // NCCL also passes over a file that it cannot read.
    }
  }

  /** Loading a library runs its code, so that is left to a process that may crash or hang. */
  private PluginProbe.Finding probe(String name) throws IOException {
    Path answer = Files.createTempFile("tutti-doctor-", "");
    try {
      ProcessBuilder builder = new ProcessBuilder(command(name, answer));
      builder.environment().keySet().removeIf(each -> each.matches(".*JAVA.*_OPTIONS"));
      Process probe = builder.redirectOutput(Redirect.DISCARD).redirectErrorStream(true).start();
      probe.getOutputStream().close();
      Process ended =
          probe
              .onExit()
              .completeOnTimeout(null, 2L * PluginProbe.LIMIT_SECONDS, TimeUnit.SECONDS)
              .join();
      probe.destroyForcibly();
      if (Files.size(answer) > 0) {
        return PluginProbe.Finding.read(answer);
      }
      boolean hung = ended == null || ended.exitValue() == PluginProbe.OUT_OF_TIME;
      return new PluginProbe.Finding(
          PluginProbe.Outcome.FATAL, hung ? "hangs as it loads" : "ends the process that loads it");
    } finally {
      Files.delete(answer);
    }
  }

  private List<String> command(String name, Path answer) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx64m", "-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(PluginProbe.class.getName(), nccl, name, answer.toString()));
    return command;
  }
}
