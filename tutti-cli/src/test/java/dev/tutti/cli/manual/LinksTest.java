package dev.tutti.cli.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.manual.Page;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {
  @Test
  void everyRelativeLinkAndAnchorResolves() {
    assertThat(Page.all().stream().flatMap(LinksTest::brokenLinks)).isEmpty();
  }

  @Test
  void aMissingFileImageOrHeadingIsFound(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("other.md"), "## The `run` command, again");
    String text =
        """
        # Top
        [a](#top) [b](other.md#the-run-command-again) [c](https://example.com/absent)
        [d](#bottom) [e](other.md#top)
        | [f](absent.md) | ![g](absent.svg) |
        """;
    assertThat(brokenLinks(Page.read(Files.writeString(folder.resolve("page.md"), text))))
        .containsExactly(
            "page.md:3: #bottom",
            "page.md:3: other.md#top",
            "page.md:4: absent.md",
            "page.md:4: absent.svg");
  }

  private static Stream<String> brokenLinks(Page page) {
    return page.nodes()
        .flatMap(
            node ->
                destination(node)
                    .filter(link -> !resolves(page, URI.create(link)))
                    .map(link -> page.place(Page.lineOf(node)) + ": " + link));
  }

  private static Stream<String> destination(Node node) {
    return switch (node) {
      case Link link -> Stream.of(link.getDestination());
      case Image image -> Stream.of(image.getDestination());
      default -> Stream.empty();
    };
  }

  private static boolean resolves(Page page, URI link) {
    if (link.isAbsolute()) {
      return true;
    }
    Path file = link.getPath().isEmpty() ? page.file() : page.file().resolveSibling(link.getPath());
    return Files.exists(file)
        && (link.getFragment() == null || anchors(Page.read(file)).contains(link.getFragment()));
  }

  /** Returns the names that GitHub gives to a page's headings. */
  private static List<String> anchors(Page page) {
    return page.nodes()
        .filter(Heading.class::isInstance)
        .map(heading -> Page.within(heading).stream().map(LinksTest::text).collect(joining()))
        .map(
            title ->
                title.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String text(Node node) {
    return switch (node) {
      case Text text -> text.getLiteral();
      case Code code -> code.getLiteral();
      default -> "";
    };
  }
}
