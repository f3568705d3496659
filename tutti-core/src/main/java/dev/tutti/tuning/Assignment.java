package dev.tutti.tuning;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One {@code name=value} of a list that a user typed. */
record Assignment(String name, String value) {

  /** Splits a list at commas and semicolons, ignoring case, spaces and empty entries. */
  static List<Assignment> parseAll(String text, String example) {
    List<Assignment> assignments = new ArrayList<>();
    for (String entry : text.toLowerCase(Locale.ROOT).split("[,;]", -1)) {
      String[] sides = entry.split("=", -1);
      if (sides.length == 2) {
        assignments.add(new Assignment(sides[0].strip(), sides[1].strip()));
      } else if (!entry.isBlank()) {
        throw new IllegalArgumentException(
            "'%s' should look like '%s'".formatted(entry.strip(), example));
      }
    }
    return assignments;
  }

  @Override
  public String toString() {
    return name + "=" + value;
  }
}
