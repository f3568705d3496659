package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ArgumentFileTest {
  @Test
  void splitsAtSpacesOutsideQuotesAndSkipsComments() {
    assertThat(ArgumentFile.split("-a # no 'words'\n\t-Dx=\"1 # $2\"'\"' \"\""))
        .containsExactly("-a", "-Dx=1 # $2\"", "");
  }

  @Test
  void readsEscapesOnlyInsideQuotes() {
    assertThat(ArgumentFile.split("a\\tb \"c\\td\\\\\\\"\" \"e:\\\n   f\""))
        .containsExactly("a\\tb", "c\td\\\"", "e:f");
  }

  @Test
  void readsVeryLongWords() {
    String word = "x".repeat(100_000);

    assertThat(ArgumentFile.split(word + " '" + word + "'")).containsExactly(word, word);
  }
}
