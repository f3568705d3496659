package dev.tutti.cli.run;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The syntax of {@code java}'s {@code @argfiles}: words, quotes with escapes, and comments. */
final class ArgumentFile {
  /** An open quote ends with its line, unless a backslash continues that. */
  private static final Pattern QUOTED =
      Pattern.compile("([\"'])((?:\\\\\\R|\\\\.|(?!\\1).)*+)\\1?");

  private static final Pattern COMMENT_OR_WORD =
      Pattern.compile("#.*|(?:[^\\s\"'#]|" + QUOTED.pattern() + ")++");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(\\R\\s*|.)");

  private ArgumentFile() {}

  static List<String> read(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      throw new IllegalArgumentException("cannot read the argument file " + file);
    }
    Charset charset = Charset.forName(System.getProperty("native.encoding"));
    return split(new String(Files.readAllBytes(file), charset));
  }

  static List<String> split(String text) {
    return COMMENT_OR_WORD
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .filter(word -> !word.startsWith("#"))
        .map(word -> QUOTED.matcher(word).replaceAll(ArgumentFile::unquote))
        .toList();
  }

  private static String unquote(MatchResult quoted) {
    return Matcher.quoteReplacement(
        ESCAPE.matcher(quoted.group(2)).replaceAll(ArgumentFile::unescape));
  }

  private static String unescape(MatchResult escape) {
    return switch (escape.group(1).charAt(0)) {
      case '\n', '\r' -> "";
      case 'n', 'r', 't', 'f' -> escape.group().translateEscapes();
      default -> Matcher.quoteReplacement(escape.group(1));
    };
  }
}
