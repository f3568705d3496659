package dev.tutti.cli.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tutti.ffi.CMemory;
import dev.tutti.ffi.Signals;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A program that loads one network plugin as NCCL would, and calls none of its functions. */
final class PluginProbe {
  static final int LIMIT_SECONDS = 15;

  /** The exit status after SIGALRM. */
  static final int OUT_OF_TIME = 128 + 14;

  private static final String INTERFACE = "ncclNetPlugin_v";

  /** No function gives a plugin's version, but this one has it in the first line of its log. */
  private static final String AWS = "aws-ofi-nccl ";

  private static final int CHUNK_BYTES = 1 << 20;
  private static final int OVERLAP_BYTES = 256;

  enum Outcome {
    LOADS,
    ABSENT,
    UNUSABLE,
    FATAL
  }

  record Finding(Outcome outcome, String text) {
    static Finding read(Path file) throws IOException {
      String[] parts = Files.readString(file).split(" ", 2);
      return new Finding(Outcome.valueOf(parts[0]), parts[1]);
    }

    void write(Path file) throws IOException {
      Files.writeString(file, outcome + " " + text);
    }
  }

  private final DynamicLinker linker = new DynamicLinker(Arena.global());
  private final long nccl;

  private PluginProbe(String ncclName) throws IOException {
    nccl = linker.link(ncclName);
  }

  /** Takes the names of NCCL and of the plugin, and the file for the finding. */
  public static void main(String[] args) throws IOException {
    DynamicLinker.libc("alarm").call(LIMIT_SECONDS); // It ends even if the doctor is killed.
    Finding finding;
    try {
      finding = new PluginProbe(args[0]).examine(args[1]);
    } catch (IOException failure) {
      finding = new Finding(Outcome.UNUSABLE, String.valueOf(failure.getMessage()));
    }
    finding.write(Path.of(args[2]));
    DynamicLinker.libc("_exit").call(0); // Skips the plugin's destructors.
  }

  /** NCCL tries a name as it is, and then as a suffix unless it is a path or a library's. */
  private Finding examine(String name) throws IOException {
    if (name.equalsIgnoreCase("STATIC_PLUGIN")) {
      return describe(linker.program());
    }
    boolean whole = name.contains("/") || name.matches("lib.*\\.so");
    Finding failure = new Finding(Outcome.ABSENT, "");
    for (String file : whole ? List.of(name) : List.of(name, "libnccl-net-" + name + ".so")) {
      long plugin;
      try {
        plugin = Signals.keptThrough(() -> linker.openFrom(nccl, file));
      } catch (IOException refusal) {
        String reason = String.valueOf(refusal.getMessage());
        if (!(reason.startsWith(file + ":") && reason.endsWith("No such file or directory"))) {
          failure = new Finding(Outcome.UNUSABLE, reason);
        }
        continue;
      }
      return describe(plugin);
    }
    return failure;
  }

  /** NCCL takes the newest interface that both know. Its own are the names in its file. */
  private Finding describe(long plugin) throws IOException {
    Path ncclFile = linker.fileOf(linker.find(nccl, "ncclGetVersion"));
    List<Integer> known =
        wordsAfter(INTERFACE, "\\d{1,3}", ncclFile).stream()
            .map(Integer::valueOf)
            .sorted(Comparator.reverseOrder())
            .toList();
    for (int version : known) {
      long table = linker.find(plugin, INTERFACE + version);
      if (table != 0) {
        Path file = linker.fileOf(table);
        String release =
            wordsAfter("Initializing " + AWS, "[\\w.+-]{1,64}", file).stream()
                .map(number -> AWS + number)
                .findFirst()
                .orElse("version unknown");
        String network = CMemory.string(CMemory.word(table));
        return new Finding(
            Outcome.LOADS,
            "%s, network \"%s\", interface v%d, at %s".formatted(release, network, version, file));
      }
    }
    return new Finding(
        Outcome.UNUSABLE, "it has no %sN where N is one of %s".formatted(INTERFACE, known));
  }

  /** Returns the words that follow a prefix in a file, which may have hundreds of megabytes. */
  private static Set<String> wordsAfter(String prefix, String word, Path file) throws IOException {
    Pattern ended = Pattern.compile("(" + word + ")[\\x00\\s]");
    Set<String> words = new TreeSet<>();
    try (InputStream bytes = Files.newInputStream(file)) {
      String text = "";
      for (long left = Files.size(file); left > 0; left -= CHUNK_BYTES) {
        text =
            text.substring(Math.max(0, text.length() - OVERLAP_BYTES))
                + new String(bytes.readNBytes(CHUNK_BYTES), ISO_8859_1);
        for (int at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + 1)) {
          Matcher found = ended.matcher(text).region(at + prefix.length(), text.length());
          if (found.lookingAt()) {
            words.add(found.group(1));
          }
        }
      }
    }
    return words;
  }
}
