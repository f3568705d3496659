package dev.tutti.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BundleTest {
  @Test
  void whatRanksHaveInCommonIsNotPaidForByEach() throws IOException {
    String settings = IntStream.range(0, 100).boxed().toList().toString();
    List<byte[]> payloads =
        IntStream.range(0, 1024).mapToObj(rank -> (settings + rank).getBytes(UTF_8)).toList();
    byte[] bundle = Bundle.of(payloads);
    assertThat(bundle).hasSizeLessThan(16 * payloads.size());
    assertThat(Bundle.split(bundle, payloads.size())).containsExactlyElementsOf(payloads);
  }

  @Test
  void refusesWhatIsCutShortOrTooLong() throws IOException {
    byte[] bundle = Bundle.of(List.of(new byte[0], new byte[] {7}));
    assertThatIOException()
        .isThrownBy(() -> Bundle.split(bundle, 3))
        .withMessageContaining("rank 2");
    assertThatIOException()
        .isThrownBy(() -> Bundle.split(Arrays.copyOf(bundle, 4), 2))
        .withMessageContaining("malformed");
    assertThatIOException()
        .isThrownBy(() -> Bundle.of(Collections.nCopies(65, new byte[1 << 20])))
        .withMessageContaining("at most");
  }
}
