package dev.tutti.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs command lines as a user would, in a scratch directory and with {@code tutti} on the PATH.
 */
public final class Shell {
  public static final Path BIN = Path.of("../bin").toAbsolutePath().normalize();

  /** What a command did. Each character of its output stands for one byte. */
  public record Result(int status, String out, String err) {
    public List<String> lines() {
      return out.lines().toList();
    }
  }

  private final Path directory;

  public Shell(Path directory) {
    this.directory = directory;
  }

  /** Builds the checkout if need be, so that no test finds the build's output in its own. */
  public static void build() throws IOException, InterruptedException {
    var classpath = new ProcessBuilder(BIN.resolve("tutti").toString(), "classpath");
    Process process = classpath.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
    if (process.waitFor() != 0) {
      throw new AssertionError(output);
    }
  }

  /** Prepares a bash script, in which {@code $CLASSES} is the class path of the tests. */
  public ProcessBuilder prepare(String script) {
    var builder = new ProcessBuilder("bash", "-o", "pipefail", "-c", script);
    Map<String, String> environment = builder.directory(directory.toFile()).environment();
    environment.keySet().removeIf(name -> name.matches("CLASSPATH|.*JAVA.*_OPTIONS"));
    environment.put("PATH", BIN + ":" + environment.get("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("CLASSES", Path.of("target/test-classes").toAbsolutePath().toString());
    return builder;
  }

  public Result run(String script) throws IOException, InterruptedException {
    Path out = directory.resolve("stdout");
    Path err = directory.resolve("stderr");
    Process process =
        prepare(script).redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      return new Result(
          process.waitFor(), Files.readString(out, ISO_8859_1), Files.readString(err, ISO_8859_1));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
