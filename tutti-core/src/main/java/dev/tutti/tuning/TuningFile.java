package dev.tutti.tuning;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.tuning.Costs.Constant;
import dev.tutti.tuning.Tuning.Choice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The text of a {@link Tuning}. Case, spaces, quotes and comments mean nothing.
 *
 * <pre>
 * format = 1
 * hop = 14000                   # a constant, as in TUTTI_COST_MODEL
 * group = 8 ranks on 2 hosts    # the groups that the rules below are for
 * all_reduce:0-4k = one-shot    # a rule, as in TUTTI_ALGORITHMS
 * </pre>
 */
public final class TuningFile {
  private static final String FORMAT = "1";
  private static final int MAX_BYTES = 1 << 20;

  /** Every rank sends its rules to every other as the job starts. */
  private static final int MAX_RULES = 500;

  private final Map<Constant, Double> constants = new EnumMap<>(Constant.class);
  private final List<Choice> choices = new ArrayList<>();
  private boolean versioned;
  private Scope scope = Scope.ANY;

  private TuningFile() {}

  /** Reads a file, or nothing if its name is empty. */
  public static Tuning read(String name) {
    if (name.isEmpty()) {
      return Tuning.NONE;
    }
    try (InputStream in = Files.newInputStream(Path.of(name))) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException("a tuning file has at most 1 MiB");
      }
      boolean wide = bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe; // UTF-16's byte order mark
      return parse(new String(bytes, wide ? UTF_16 : UTF_8));
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException("there is no such file; every host needs a copy", e);
    } catch (IOException e) {
      throw new IllegalArgumentException("it cannot be read: " + e, e);
    }
  }

  static Tuning parse(String text) {
    TuningFile file = new TuningFile();
    List<String> lines = text.toLowerCase(Locale.ROOT).lines().toList();
    for (int index = 0; index < lines.size(); index++) {
      try {
        String line = lines.get(index).replaceAll("(?s)#.*|[\\h\\s\\uFEFF\"']", "");
        for (Assignment assignment : Assignment.parseAll(line, "hop = 14000")) {
          file.add(assignment);
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("line " + (index + 1) + ": " + e.getMessage(), e);
      }
    }
    file.requireVersion();
    return new Tuning(file.constants, file.choices);
  }

  /** Returns the text of a tuning. */
  public static String format(Tuning tuning) {
    StringBuilder text = new StringBuilder("format = " + FORMAT + "\n\n");
    new TreeMap<>(tuning.constants())
        .forEach(
            (name, nanos) -> text.append(Tuning.nameOf(name) + " = " + Tuning.plain(nanos) + "\n"));
    Scope scope = Scope.ANY;
    for (Choice choice : tuning.choices()) {
      if (!choice.scope().equals(scope)) {
        scope = choice.scope();
        text.append("\ngroup = " + scope + "\n");
      }
      text.append(choice.rule().toString().replace("=", " = ") + "\n");
    }
    return text.toString();
  }

  private void add(Assignment assignment) {
    if (assignment.name().equals("format")) {
      begin(assignment.value());
      return;
    }
    requireVersion();
    if (assignment.name().equals("group")) {
      scope = Scope.parse(assignment.value());
    } else if (assignment.value().matches("[a-z].*")) {
      choices.add(new Choice(scope, Rule.parse(assignment)));
    } else {
      Costs.set(constants, assignment);
    }
    if (choices.size() > MAX_RULES) {
      throw new IllegalArgumentException("a tuning file has at most " + MAX_RULES + " rules");
    }
  }

  /** A second format line begins a file that was appended to the first. */
  private void begin(String format) {
    if (!format.equals(FORMAT)) {
      throw new IllegalArgumentException(
          "this version of Tutti reads format %s, not %s; run its tutti tune again"
              .formatted(FORMAT, format));
    }
    versioned = true;
    scope = Scope.ANY;
  }

  private void requireVersion() {
    if (!versioned) {
      throw new IllegalArgumentException(
          "a tuning file starts with 'format = " + FORMAT + "'; tutti tune writes one");
    }
  }
}
