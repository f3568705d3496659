package dev.tutti.tuning;

import dev.tutti.schedule.Topology;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The groups that a tuning file's rule was measured for: those of so many ranks and hosts. */
public record Scope(int ranks, int hosts) {
  static final Scope ANY = new Scope(0, 0);

  private static final Pattern FORM = Pattern.compile("(\\d{1,9})ranks?on(\\d{1,9})hosts?");

  /** Reads what {@link #toString} gives, less its spaces. */
  static Scope parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (parts.matches()) {
      Scope scope = new Scope(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
      if (1 <= scope.hosts && scope.hosts <= scope.ranks) {
        return scope;
      }
    } else if (text.equals("any")) {
      return ANY;
    }
    throw new IllegalArgumentException(
        "a group is 'any' or like '8 ranks on 2 hosts', with at least one rank on each host");
  }

  boolean covers(Topology topology) {
    return equals(ANY) || (ranks == topology.ranks() && hosts == topology.hosts());
  }

  @Override
  public String toString() {
    return equals(ANY) ? "any" : count(ranks, "rank") + " on " + count(hosts, "host");
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
