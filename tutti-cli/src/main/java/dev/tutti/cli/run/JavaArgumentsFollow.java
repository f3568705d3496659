package dev.tutti.cli.run;

import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;

/** Ends a command's options at the first word that it does not know: the rest belong to java. */
final class JavaArgumentsFollow implements IModelTransformer {
  @Override
  public CommandSpec transform(CommandSpec command) {
    command
        .parser()
        .unmatchedOptionsArePositionalParams(true)
        .stopAtPositional(true)
        .posixClusteredShortOptionsAllowed(false); // Or -noverify would be a number of ranks.
    return command;
  }
}
