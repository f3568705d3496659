package dev.tutti.cli.help;

import picocli.CommandLine.Option;

/** The option that prints a command's usage. */
public final class HelpOption {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean requested;
}
