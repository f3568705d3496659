package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;

/** The programs in {@code examples/}. */
final class Examples {
  private Examples() {}

  /** Compiles those whose names match a shell's pattern, as a user would. */
  static void compile(String pattern, Path classes) throws Exception {
    Shell.build();
    Result result =
        new Shell(classes)
            .run(
                "\"$JAVA_HOME/bin/javac\" -Xlint:all -Werror -cp \"$(tutti classpath)\" -d . '%s'/../examples/%s.java"
                    .formatted(Shell.BIN, pattern));
    assertThat(result.status()).as(result.err()).isZero();
  }
}
