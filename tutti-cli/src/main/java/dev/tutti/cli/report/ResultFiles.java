package dev.tutti.cli.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads results in any form, which it tells by their contents. */
final class ResultFiles {
  private static final int MAX_BYTES = 256 << 20;

  private ResultFiles() {}

  /** Returns the runs in the files, each with a name of its own. */
  static List<Run> read(List<Path> files) throws IOException {
    Map<String, Long> namesakes =
        files.stream().collect(groupingBy(ResultFiles::fileName, counting()));
    List<Run> runs = new ArrayList<>();
    for (Path file : files) {
      boolean isUnique = namesakes.getOrDefault(fileName(file), 0L) == 1;
      try {
        runs.addAll(parse(isUnique ? fileName(file) : file.toString(), text(file)));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
      } catch (NoSuchFileException e) {
        throw new IllegalArgumentException(file + ": there is no such file", e);
      } catch (IOException e) {
        throw new IOException("cannot read " + file + ": " + e, e);
      }
    }
    return numbered(runs);
  }

  static List<Run> parse(String name, String text) throws IOException {
    List<Run> runs =
        JsonInput.accepts(text)
            ? JsonInput.read(name, text)
            : CsvInput.accepts(text) ? CsvInput.read(name, text) : LogInput.read(name, text);
    if (runs.stream().allMatch(Run::isEmpty)) {
      throw new IllegalArgumentException(
          "it holds no results; give the table, JSON or CSV of tutti bench, or the output of nccl-tests"
              + runs.stream()
                  .flatMap(run -> run.warnings().stream())
                  .map(". "::concat)
                  .findFirst()
                  .orElse(""));
    }
    return runs.stream()
        .filter(run -> !run.isEmpty() || !run.warnings().isEmpty())
        .map(
            run ->
                run.collective().isEmpty()
                    ? run.named(run.name(), Programs.suggestedBy(run.name()))
                    : run)
        .toList();
  }

  private static String text(Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw tooLong();
    }
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(Files.newInputStream(file))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      Charset charset = Charset.forName(requireNonNullElse(in.getBOMCharsetName(), "UTF-8"));
      byte[] bytes = in.readNBytes(MAX_BYTES);
      if (in.read() >= 0) { // A pipe has no size.
        throw tooLong();
      }
      return new String(bytes, charset);
    }
  }

  private static IllegalArgumentException tooLong() {
    return new IllegalArgumentException(
        "it is over 256 MiB; leave out NCCL's own lines, as with grep -v 'NCCL INFO'");
  }

  private static List<Run> numbered(List<Run> runs) {
    Map<List<String>, Integer> seen = new HashMap<>();
    List<Run> numbered = new ArrayList<>();
    for (Run run : runs) {
      int number = seen.merge(List.of(run.name(), run.collective()), 1, Integer::sum);
      numbered.add(number == 1 ? run : run.named(run.name() + " #" + number, run.collective()));
    }
    return numbered;
  }

  private static String fileName(Path file) {
    return String.valueOf(file.getFileName());
  }
}
