package dev.tutti.config;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Settings by the names of their environment variables. A blank one counts as not set. */
public record Variables(Map<String, String> values) {
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,19}(?:\\.\\d+)?) *(ns|us|ms|s|m|h|d)");

  /** Keeps sums and small multiples of timeouts from overflowing. It is about 36 years. */
  public static final long MAX_NANOS = 1L << 60;

  public Optional<String> get(String name) {
    return Optional.ofNullable(values.get(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  public boolean has(String name) {
    return get(name).isPresent();
  }

  /** Parses a variable, or else a default, and names the variable in any error. */
  public <T> T parse(String name, String fallback, Function<String, T> parser) {
    String value = get(name).orElse(fallback);
    try {
      return parser.apply(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + " is '" + value + "': " + e.getMessage(), e);
    }
  }

  /** Leaves out the values, which hold the job's secret. */
  @Override
  public String toString() {
    return "Variables[" + values.size() + " hidden]";
  }

  public static int wholeNumber(String text) {
    if (!text.matches("\\d{1,9}")) {
      throw new IllegalArgumentException("it must be a whole number, 0 or more");
    }
    return Integer.parseInt(text);
  }

  public static int count(String text, int most) {
    int count = wholeNumber(text);
    if (count < 1 || count > most) {
      throw new IllegalArgumentException("it must be from 1 to " + most);
    }
    return count;
  }

  public static boolean onOrOff(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "on", "true", "yes", "1" -> true;
      case "off", "false", "no", "0" -> false;
      default -> throw new IllegalArgumentException("it must be on or off");
    };
  }

  public static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    if (!parts.matches() || Double.parseDouble(parts.group(1)) == 0) {
      throw new IllegalArgumentException(
          "it must be a time above zero with a unit, such as 500ms, 6s or 10m");
    }
    double unitNanos =
        switch (parts.group(2)) {
          case "ns" -> 1;
          case "us" -> 1e3;
          case "ms" -> 1e6;
          case "s" -> 1e9;
          case "m" -> 60e9;
          case "h" -> 3600e9;
          default -> 86400e9;
        };
    return Duration.ofNanos(
        Math.clamp(Math.round(Double.parseDouble(parts.group(1)) * unitNanos), 1, MAX_NANOS));
  }

  /** Returns a timeout that a program gave, in nanoseconds. */
  public static long nanos(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("timeout is " + timeout + ", but must be above zero");
    }
    return timeout.compareTo(Duration.ofNanos(MAX_NANOS)) < 0 ? timeout.toNanos() : MAX_NANOS;
  }
}
