package dev.tutti.cli.run;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The command line that a command with {@code --ranks} gives to the ranks that it starts. */
public final class RankArguments {
  private RankArguments() {}

  /** Returns a command's words, and then each option but {@code --ranks} as it was last typed. */
  public static List<String> of(ParseResult parsed, String... command) {
    List<String> words = new ArrayList<>(List.of(command));
    for (OptionSpec option : parsed.matchedOptionsSet()) {
      String name = option.longestName();
      if (option.typeInfo().isBoolean()) { // It may have been typed with no value.
        words.add(option.arity().max() == 0 ? name : name + "=" + option.getValue());
      } else if (!name.equals("--ranks")) {
        words.add(name + "=" + option.originalStringValues().getLast());
      }
    }
    return words;
  }
}
