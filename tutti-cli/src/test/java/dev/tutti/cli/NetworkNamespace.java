package dev.tutti.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Prerequisites;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A network of a test's own, which starts with a loopback interface and no way out. */
public final class NetworkNamespace implements AutoCloseable {
  private final String name = "tutti-" + UUID.randomUUID().toString().substring(0, 8);

  /** Makes one. Being allowed to is among the test's {@link Prerequisites}. */
  public NetworkNamespace() throws IOException {
    Prerequisites.programs("ip", "nsenter");
    try {
      run(List.of("ip", "netns", "add", name));
    } catch (IOException refused) {
      Prerequisites.require(false, "the right to make network namespaces: " + refused.getMessage());
    }
    ip("link set lo up");
  }

  public String name() {
    return name;
  }

  /**
   * Returns the words that run a shell command inside. Unlike {@code ip netns exec}, they leave
   * /sys/fs/cgroup in sight.
   */
  public String enter() {
    return "nsenter --net=/run/netns/" + name + " ";
  }

  /** Runs {@code ip} inside, with arguments that are separated by spaces. */
  public void ip(String arguments) throws IOException {
    run(Stream.concat(Stream.of("ip", "-n", name), Stream.of(arguments.split(" "))).toList());
  }

  /** Kills what the test left running inside, and removes the namespace. */
  @Override
  public void close() throws IOException {
    run(List.of("ip", "netns", "pids", name))
        .lines()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .forEach(ProcessHandle::destroyForcibly);
    run(List.of("ip", "netns", "delete", name));
  }

  /** Ignores interrupts, so that a test that timed out still cleans up. */
  private static String run(List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + ": " + output.strip());
    }
    return output;
  }
}
