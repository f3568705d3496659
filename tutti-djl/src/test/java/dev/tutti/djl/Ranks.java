package dev.tutti.djl;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Jobs of real processes, since the PyTorch engine allows a process one gradient collector. */
record Ranks(int status, String output) {
  /** Runs a program with the tests' class path, and DJL offline. */
  static Ranks run(Path directory, int ranks, String... program) throws Exception {
    List<String> command = new ArrayList<>();
    command.addAll(List.of(Path.of("../bin/tutti").toAbsolutePath().toString(), "run", "-n"));
    command.addAll(List.of("" + ranks, "-Dai.djl.offline=true", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(program));
    Path output = directory.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("OPT_OUT_TRACKING", "true");
    builder.environment().put("OMP_NUM_THREADS", "1");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      process.getOutputStream().close();
      return new Ranks(process.waitFor(), Files.readString(output));
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
