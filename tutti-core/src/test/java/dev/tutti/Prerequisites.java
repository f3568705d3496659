package dev.tutti;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * What a test needs of the machine. Where that is missing the test is skipped, with the reason,
 * unless {@code TUTTI_TEST_REQUIRE_ALL=1} makes it fail.
 */
public final class Prerequisites {
  private Prerequisites() {}

  public static void require(boolean met, String what) {
    if (met) {
      return;
    }
    if ("1".equals(System.getenv("TUTTI_TEST_REQUIRE_ALL"))) {
      throw new AssertionError("TUTTI_TEST_REQUIRE_ALL is set, and this test needs " + what);
    }
    System.err.println("Skipping a test that needs " + what);
    abort("needs " + what);
  }

  /** Requires programs on the PATH. */
  public static void programs(String... names) {
    for (String name : names) {
      require(
          Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
              .anyMatch(directory -> Files.isExecutable(Path.of(directory, name))),
          name + " on the PATH");
    }
  }

  /** Requires a file, such as a header that a package installs. */
  public static void file(String path, String from) {
    require(Files.exists(Path.of(path)), path + ", from " + from);
  }

  /**
   * Returns a program or library that benchmarks/install provides, such as {@code
   * mpich/bin/mpiexec}.
   */
  public static Path peer(String program) {
    String usual = System.getProperty("user.home") + "/.cache/tutti-peers";
    Path path = Path.of(System.getenv().getOrDefault("PEERS", usual), program);
    require(Files.exists(path), path + ", from benchmarks/install");
    return path;
  }
}
