package dev.tutti.manual;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;

/**
 * A block of code in the manual. A comment just before it may say what it takes for granted, as in
 * {@code <!-- given: int steps; -->} or {@code <!-- given in tutti-spark: ... -->}.
 *
 * @param line the line of the page on which the code starts
 * @param language in lower case, and empty if the block names none
 * @param module the module on whose class path it compiles
 * @param given imports and declarations, on one line
 */
public record Sample(
    Page page, int line, String language, String module, String given, String code) {
  /** Its class path has all modules but those for Spark and DJL. */
  private static final String DEFAULT_MODULE = "tutti-cli";

  private static final Pattern GIVEN =
      Pattern.compile("<!--\\s*given(?: in (\\S+))?:(.*)-->", Pattern.DOTALL);

  public static List<Sample> in(List<Page> pages) {
    return pages.stream()
        .flatMap(page -> page.nodes().filter(Sample::isCode).map(node -> of(page, node)))
        .toList();
  }

  private static boolean isCode(Node node) {
    return node instanceof FencedCodeBlock || node instanceof IndentedCodeBlock;
  }

  private static Sample of(Page page, Node node) {
    if (!(node instanceof FencedCodeBlock block)) {
      String code = ((IndentedCodeBlock) node).getLiteral();
      return new Sample(page, Page.lineOf(node), "", DEFAULT_MODULE, "", code);
    }
    Matcher comment =
        GIVEN.matcher(block.getPrevious() instanceof HtmlBlock html ? html.getLiteral() : "");
    boolean commented = comment.find();
    return new Sample(
        page,
        Page.lineOf(block) + 1,
        block.getInfo().replaceFirst("\\s.*", "").toLowerCase(Locale.ROOT),
        commented && comment.group(1) != null ? comment.group(1) : DEFAULT_MODULE,
        commented ? comment.group(2).replace('\n', ' ') : "",
        block.getLiteral());
  }

  @Override
  public String toString() {
    return page.place(line);
  }
}
