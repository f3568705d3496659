package dev.tutti.manual;

import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.SimpleJavaFileObject;

/** A Java sample as a source file, in which each line has the number that it has on its page. */
final class SampleSource extends SimpleJavaFileObject {
  private static final Pattern IMPORT = Pattern.compile("\\bimport [\\w. *]+;");
  private static final Pattern PROGRAM = Pattern.compile("\\bvoid main\\(");
  private static final Pattern PUBLIC_MEMBER = Pattern.compile("^public ", Pattern.MULTILINE);

  private final Sample sample;
  private final int number;

  SampleSource(Sample sample, int number) {
    super(URI.create("sample:/Sample" + number + ".java"), Kind.SOURCE);
    this.sample = sample;
    this.number = number;
  }

  Page page() {
    return sample.page();
  }

  /** A program may name its public class as it likes. */
  @Override
  public boolean isNameCompatible(String simpleName, Kind kind) {
    return !simpleName.endsWith("-info");
  }

  @Override
  public String getCharContent(boolean ignoreEncodingErrors) {
    String code = "\n".repeat(sample.line() - 1) + sample.code();
    if (PROGRAM.matcher(code).find()) {
      return code; // A reader pastes it as it stands, so it gets no help.
    }
    String members =
        PUBLIC_MEMBER.matcher(code).find() ? code : "void run() throws Exception {" + code + "}";
    return importsFirst(
        "import module java.base; import dev.tutti.*; class Sample%d { Communicator comm; %s %s }"
            .formatted(number, sample.given(), members));
  }

  private static String importsFirst(String text) {
    return IMPORT.matcher(text).results().map(MatchResult::group).collect(joining())
        + IMPORT.matcher(text).replaceAll("");
  }
}
