package dev.tutti.cli.run;

import dev.tutti.Communicator;
import dev.tutti.cuda.Gpu;
import dev.tutti.ofi.OfiLibrary;
import dev.tutti.transfer.Agent;
import dev.tutti.ucx.UcxLibrary;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns {@code java}'s arguments into a command that also has Tutti's flags and jar.
 *
 * <p>The last class path given to {@code java} replaces all others, so the user's has to be found
 * and extended. That takes reading the arguments as {@code java} does, up to the program's name.
 */
final class JavaCommandLine {

  /** Their values are separate words, which must not be taken for the program's name. */
  private static final Set<String> OPTIONS_WITH_VALUE =
      Set.of(
          "-p",
          "--module-path",
          "--upgrade-module-path",
          "--add-modules",
          "--limit-modules",
          "--add-exports",
          "--add-opens",
          "--add-reads",
          "--patch-module",
          "--enable-native-access",
          "--source",
          "-d",
          "--describe-module");

  private static final Set<String> OPTIONS_NEEDING_NO_PROGRAM =
      Set.of("-version", "--version", "-h", "-help", "--help", "-X", "--list-modules");

  private final Deque<String> unread;
  private final List<String> options = new ArrayList<>(JvmFlags.all());
  private String classPath = System.getenv().getOrDefault("CLASSPATH", ".");
  private boolean programIsJar;

  private JavaCommandLine(List<String> arguments) {
    unread = new ArrayDeque<>(arguments);
  }

  /** Returns the whole command, which runs the same JDK as this process. */
  static List<String> of(List<String> arguments) throws IOException {
    return new JavaCommandLine(arguments).build();
  }

  /** Returns the class path of the library's modules. */
  static String library() {
    return Stream.of(Communicator.class, Agent.class, OfiLibrary.class, UcxLibrary.class, Gpu.class)
        .map(member -> member.getProtectionDomain().getCodeSource().getLocation())
        .map(location -> Path.of(URI.create(location.toString())).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private List<String> build() throws IOException {
    while (expandArgumentFiles() && isOption(unread.getFirst())) {
      readOption(unread.removeFirst());
    }
    if (unread.isEmpty() && options.stream().noneMatch(OPTIONS_NEEDING_NO_PROGRAM::contains)) {
      throw new IllegalArgumentException(
          "no program to run; give App.java, -jar app.jar or -cp DIR Main");
    }
    if (programIsJar && !unread.isEmpty()) {
      // java -jar ignores the class path, so run the jar's main class instead.
      classPath = unread.removeFirst();
      ExecutableJar jar = ExecutableJar.read(classPath);
      options.addAll(jar.options());
      unread.addFirst(jar.mainClass());
    }

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    List<String> archive = ClassArchive.flagsFor(options, classPath);
    command.addAll(archive);
    command.addAll(options);
    command.add("-cp");
    command.add(
        archive.isEmpty()
            ? String.join(File.pathSeparator, classPath, library())
            : String.join(File.pathSeparator, library(), classPath));
    command.addAll(unread);
    return command;
  }

  /** A main module's name is joined to an option, but ends the options as a main class does. */
  private static boolean isOption(String word) {
    return word.startsWith("-") && !word.matches("-m|--module(=.*)?");
  }

  private void readOption(String option) throws IOException {
    switch (option) {
      case "-cp", "-classpath", "--class-path" -> classPath = readValueOf(option);
      case "-jar" -> programIsJar = true;
      default -> {
        if (option.startsWith("--class-path=") || option.startsWith("-Djava.class.path=")) {
          classPath = option.substring(option.indexOf('=') + 1);
        } else if (OPTIONS_WITH_VALUE.contains(option)) {
          options.addAll(List.of(option, readValueOf(option)));
        } else {
          options.add(option);
        }
      }
    }
  }

  private String readValueOf(String option) throws IOException {
    if (!expandArgumentFiles()) {
      throw new IllegalArgumentException(option + " needs a value");
    }
    return unread.removeFirst();
  }

  /** Replaces a leading {@code @file} with its words, and returns whether any word is left. */
  private boolean expandArgumentFiles() throws IOException {
    while (!unread.isEmpty() && unread.getFirst().matches("@[^@].*")) {
      Path file = Path.of(unread.removeFirst().substring(1));
      List<String> words = ArgumentFile.read(file);
      words.reversed().forEach(unread::addFirst);
      if (!words.isEmpty()) {
        break; // Argument files do not nest.
      }
    }
    return !unread.isEmpty();
  }
}
