package dev.tutti.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A Markdown file of the manual. */
public record Page(Path file, Node document) {
  /** The repository's root. Maven runs tests in their module's folder. */
  public static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  private static final Parser MARKDOWN =
      Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES).build();

  /** Returns every page that the repository has now. */
  public static List<Page> all() {
    return Stream.of(".", "docs", "benchmarks")
        .flatMap(folder -> in(ROOT.resolve(folder).normalize()).stream())
        .toList();
  }

  public static Page read(Path file) {
    try {
      return new Page(file, MARKDOWN.parse(Files.readString(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Page> in(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::read)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a node and all that it holds, in the order of the text. */
  public static List<Node> within(Node node) {
    List<Node> nodes = new ArrayList<>(List.of(node));
    for (Node child = node.getFirstChild(); child != null; child = child.getNext()) {
      nodes.addAll(within(child));
    }
    return nodes;
  }

  /** Returns the line on which a node starts, counting from 1. */
  public static int lineOf(Node node) {
    return node.getSourceSpans().getFirst().getLineIndex() + 1;
  }

  public Stream<Node> nodes() {
    return within(document).stream();
  }

  /** Returns a line's place as compilers write it, such as {@code guide.md:12}. */
  public String place(long line) {
    return file.getFileName() + ":" + line;
  }
}
