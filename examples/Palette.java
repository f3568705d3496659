import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.awt.Color;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;

/**
 * Repaints an image in 16 colours, found by k-means with the pixels shared out among the ranks.
 *
 * <pre>bin/tutti run -n 4 examples/Palette.java [IMAGE [OUT.png]]</pre>
 *
 * <p>Only rank 0 touches files. All that the ranks combine is whole numbers, which add up the same
 * in any order, so the output is the same file for any number of ranks.
 */
public final class Palette {
  private static final int COLORS = 16;
  private static final int MAX_ROUNDS = 100;

  /** A colour is an ARGB int: four channels of one byte. */
  private static final int CHANNELS = 4;

  /** A cluster's tally: the sum of each channel, then the number of pixels. */
  private static final int TALLY = CHANNELS + 1;

  private final Communicator comm;
  private final int[] pixels;
  private final byte[] labels;
  private int[] palette = {};

  private Palette(Communicator comm, int[] pixels) {
    this.comm = comm;
    this.pixels = pixels;
    labels = new byte[pixels.length];
  }

  public static void main(String[] args) {
    boolean succeeded;
    try (Communicator comm = Tutti.connect()) {
      succeeded = run(comm, args);
    }
    System.exit(succeeded ? 0 : 1);
  }

  private static boolean run(Communicator comm, String[] args) {
    boolean isRoot = comm.rank() == 0;
    BufferedImage image = isRoot ? load(args) : null;
    int[] size = image == null ? new int[2] : new int[] {image.getWidth(), image.getHeight()};
    comm.broadcast(size, 0);
    long total = (long) size[0] * size[1];
    if (total == 0) {
      return false; // Rank 0 has said why.
    }

    long[] shares = new long[comm.size()];
    Arrays.setAll(shares, rank -> (total + rank) / comm.size());
    int[] mine = new int[(int) shares[comm.rank()]];
    comm.scatterV(isRoot ? Span.of(pixelsOf(image)) : null, shares, Span.of(mine), 0);

    Palette kMeans = new Palette(comm, mine);
    kMeans.seed();
    int rounds = kMeans.refine();

    byte[] labels = new byte[isRoot ? (int) total : 0];
    comm.gatherV(Span.of(kMeans.labels), Span.of(labels), shares, 0);
    if (!isRoot) {
      return true;
    }
    String file = args.length > 1 ? args[1] : "palette.png";
    try (OutputStream out = new FileOutputStream(file)) {
      ImageIO.write(paint(size[0], size[1], labels, kMeans.palette), "png", out);
    } catch (IOException e) {
      System.err.println("Palette: cannot write the image: " + e.getMessage());
      return false;
    }
    System.out.printf(
        "%s: %d x %d pixels, colours: %d, rounds: %d, ranks: %d%n",
        file, size[0], size[1], kMeans.palette.length, rounds, comm.size());
    return true;
  }

  /** Adds the colour that is farthest from the palette, until it is full or has every colour. */
  private void seed() {
    int[] distances = new int[pixels.length];
    Arrays.fill(distances, Integer.MAX_VALUE);
    while (palette.length < COLORS) {
      long farthest = 0; // The distance, and below it the colour, which settles ties.
      for (int i = 0; i < pixels.length; i++) {
        farthest =
            Math.max(farthest, (long) distances[i] << 32 | Integer.toUnsignedLong(pixels[i]));
      }
      farthest = comm.allReduce(farthest, ReduceOp.MAX);
      if (farthest >> 32 == 0) {
        return;
      }
      int color = (int) farthest;
      palette = IntStream.concat(Arrays.stream(palette), IntStream.of(color)).toArray();
      Arrays.setAll(distances, i -> Math.min(distances[i], distance(pixels[i], color)));
    }
  }

  /** Moves each colour to the mean of its pixels until none moves, and returns the rounds taken. */
  private int refine() {
    for (int round = 1; ; round++) {
      long[] tallies = label();
      comm.allReduce(tallies, ReduceOp.SUM);
      int[] means = new int[palette.length];
      Arrays.setAll(means, cluster -> mean(tallies, cluster));
      if (Arrays.equals(means, palette) || round == MAX_ROUNDS) {
        return round;
      }
      palette = means;
    }
  }

  /** Labels this rank's pixels with their nearest colours, and returns the clusters' tallies. */
  private long[] label() {
    long[] tallies = new long[palette.length * TALLY];
    for (int i = 0; i < pixels.length; i++) {
      int cluster = nearest(pixels[i]);
      labels[i] = (byte) cluster;
      for (int c = 0; c < CHANNELS; c++) {
        tallies[cluster * TALLY + c] += channel(pixels[i], c);
      }
      tallies[cluster * TALLY + CHANNELS]++;
    }
    return tallies;
  }

  private int nearest(int pixel) {
    int best = Integer.MAX_VALUE;
    for (int cluster = 0; cluster < palette.length; cluster++) {
      best = Math.min(best, distance(pixel, palette[cluster]) * COLORS + cluster);
    }
    return best % COLORS;
  }

  private int mean(long[] tallies, int cluster) {
    long count = tallies[cluster * TALLY + CHANNELS];
    if (count == 0) {
      return palette[cluster];
    }
    int color = 0;
    for (int c = 0; c < CHANNELS; c++) {
      color |= (int) ((tallies[cluster * TALLY + c] + count / 2) / count) << 8 * c;
    }
    return color;
  }

  private static int distance(int left, int right) {
    int squares = 0;
    for (int c = 0; c < CHANNELS; c++) {
      int difference = channel(left, c) - channel(right, c);
      squares += difference * difference;
    }
    return squares;
  }

  private static int channel(int color, int index) {
    return color >>> 8 * index & 0xff;
  }

  /** Returns the input, or says why there is none and returns null. */
  private static BufferedImage load(String[] args) {
    if (args.length == 0) {
      return draw(640, 400);
    }
    if (args.length > 2) {
      System.err.println("usage: Palette.java [IMAGE [OUT.png]]");
      return null;
    }
    try (InputStream in = new FileInputStream(args[0])) {
      BufferedImage image = ImageIO.read(in);
      if (image == null) {
        throw new IOException("it is not a PNG, JPEG, GIF, BMP or TIFF image");
      }
      return image;
    } catch (IOException | RuntimeException e) { // Decoders throw both kinds at a damaged file.
      System.err.println("Palette: cannot read " + args[0] + ": " + e.getMessage());
      return null;
    }
  }

  /** Draws ripples on a colour wheel. */
  private static BufferedImage draw(int width, int height) {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        double radius = StrictMath.hypot(x - width / 2.0, y - height / 2.0);
        double hue = StrictMath.atan2(y - height / 2.0, x - width / 2.0) / Math.TAU;
        double brightness = 0.75 + 0.25 * StrictMath.cos(radius / 20);
        image.setRGB(
            x,
            y,
            Color.HSBtoRGB((float) hue, (float) Math.min(1, radius / 200), (float) brightness));
      }
    }
    return image;
  }

  private static int[] pixelsOf(BufferedImage image) {
    int width = image.getWidth();
    int[] pixels = image.getRGB(0, 0, width, image.getHeight(), null, 0, width);
    ColorModel model = image.getColorModel();
    if (model.getColorSpace().getType() == ColorSpace.TYPE_GRAY) {
      // getRGB takes grey samples for linear light, and so brightens the picture.
      Raster raster = image.getRaster();
      for (int i = 0; i < pixels.length; i++) {
        float level =
            model
                .getNormalizedComponents(
                    raster.getDataElements(i % width, i / width, null), null, 0)[0];
        pixels[i] = pixels[i] & 0xff000000 | Math.clamp(Math.round(255 * level), 0, 255) * 0x010101;
      }
    }
    // Colours that nobody can see should not use up the palette.
    Arrays.setAll(pixels, i -> pixels[i] >>> 24 == 0 ? 0 : pixels[i]);
    return pixels;
  }

  private static BufferedImage paint(int width, int height, byte[] labels, int[] palette) {
    int[] entries = new int[COLORS];
    Arrays.setAll(entries, i -> palette[Math.min(i, palette.length - 1)]);
    var model = new IndexColorModel(4, COLORS, entries, 0, true, -1, DataBuffer.TYPE_BYTE);
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_BYTE_BINARY, model);
    image.getRaster().setDataElements(0, 0, width, height, labels);
    return image;
  }
}
