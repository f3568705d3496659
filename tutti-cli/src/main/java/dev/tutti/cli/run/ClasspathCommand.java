package dev.tutti.cli.run;

import picocli.CommandLine.Command;

/** {@code tutti classpath}. */
@Command(name = "classpath", description = "Print the library's class path.")
public final class ClasspathCommand implements Runnable {
  ClasspathCommand() {}

  @Override
  public void run() {
    System.out.println(JavaCommandLine.library());
  }
}
