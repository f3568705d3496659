package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell.Result;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs in {@code examples/}, started by {@code bin/tutti run}. */
class ExamplesTest {
  /** The examples are compiled once, which is quicker than by every rank of every test. */
  @TempDir static Path classes;

  @TempDir Path directory;

  @BeforeAll
  static void compile() throws Exception {
    Examples.compile("*", classes);
  }

  @Test
  void helloRunsFromItsSource() throws Exception {
    Result result =
        new Shell(directory).run("tutti run -n 2 '%s/../examples/Hello.java'".formatted(Shell.BIN));

    assertThat(result.lines())
        .containsExactlyInAnyOrder(
            "Hello from rank 0 of 2; ranks sum to 1", "Hello from rank 1 of 2; ranks sum to 1");
  }

  @Test
  void minLocationFindsTheNearestRankAndSettlesTies() throws Exception {
    assertThat(run(3, "MinLocation").lines())
        .containsExactly(
            "-1.0 is 1.0 from rank 0",
            "0.5 is 0.5 from rank 0",
            "1.75 is 0.25 from rank 2",
            "10.0 is 8.0 from rank 2");
  }

  @Test
  void paletteDrawsItsOwnInput() throws Exception {
    assertThat(run(2, "Palette").status()).isZero();
    assertThat(Arrays.stream(pixels("palette.png")).distinct()).hasSize(16);
  }

  @Test
  void paletteWritesTheSameFileForAnyNumberOfRanks() throws Exception {
    BufferedImage noise = new BufferedImage(61, 47, BufferedImage.TYPE_INT_ARGB);
    noise.setRGB(0, 0, 61, 47, new Random(1).ints(61 * 47).toArray(), 0, 61);
    ImageIO.write(noise, "png", directory.resolve("in.png").toFile());

    assertThat(run(1, "Palette in.png 1.png").status()).isZero();
    assertThat(run(3, "Palette in.png 3.png").status()).isZero();
    assertThat(directory.resolve("3.png")).hasSameBinaryContentAs(directory.resolve("1.png"));
    assertThat(Arrays.stream(pixels("3.png")).distinct()).hasSize(16);
  }

  @ParameterizedTest
  @ValueSource(ints = {BufferedImage.TYPE_INT_ARGB, BufferedImage.TYPE_BYTE_INDEXED})
  void paletteKeepsAnImageWithFewerPixelsThanRanks(int type) throws Exception {
    BufferedImage image = new BufferedImage(2, 1, type);
    image.setRGB(0, 0, 2, 1, new int[] {0x80336699, 0xffcc0033}, 0, 2);
    ImageIO.write(image, "png", directory.resolve("in.png").toFile());

    assertThat(run(3, "Palette in.png").status()).isZero();
    assertThat(pixels("palette.png")).isEqualTo(pixels("in.png"));
  }

  @Test
  void paletteKeepsGreyLevels() throws Exception {
    BufferedImage image = new BufferedImage(3, 1, BufferedImage.TYPE_USHORT_GRAY);
    image.getRaster().setPixels(0, 0, 3, 1, new int[] {0x1010, 0x8080, 0xffff});
    ImageIO.write(image, "png", directory.resolve("in.png").toFile());

    assertThat(run(1, "Palette in.png").status()).isZero();
    assertThat(pixels("palette.png")).containsExactly(0xff101010, 0xff808080, 0xffffffff);
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing.png", "text.png"})
  void paletteSaysOnceThatItCannotReadAFile(String file) throws Exception {
    Files.writeString(directory.resolve("text.png"), "no image");
    Result result = run(2, "Palette " + file);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err())
        .containsOnlyOnce("Palette: cannot read " + file)
        .doesNotContain("Exception");
    assertThat(directory.resolve("palette.png")).doesNotExist();
  }

  private Result run(int ranks, String program) throws Exception {
    return new Shell(directory)
        .run("tutti run -n %d -cp '%s' %s".formatted(ranks, classes, program));
  }

  private int[] pixels(String file) throws Exception {
    BufferedImage image = ImageIO.read(directory.resolve(file).toFile());
    return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
  }
}
