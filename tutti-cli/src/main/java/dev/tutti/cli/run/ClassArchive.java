package dev.tutti.cli.run;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The classes that a rank loads, which {@code bin/tutti} has had parsed and verified beforehand.
 * They halve its start-up. The JVM takes them only if the library's jars lead the class path.
 */
final class ClassArchive {
  private static final String PROPERTY = "tutti.classArchive";

  /** Where {@code bin/tutti} puts the options that it keeps from this JVM. */
  private static final String HIDDEN_OPTIONS = "TUTTI_INHERITED_OPTIONS";

  private static final Pattern OWN_ARCHIVE = Pattern.compile("-X(share|X:\\S*(Archive|AOT))");

  private ClassArchive() {}

  /** Returns the flags that use the archive, or none if it could change what the program does. */
  static List<String> flagsFor(List<String> options, String classPath) throws IOException {
    String archive = System.getProperty(PROPERTY, "");
    Stream<String> inherited =
        Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", HIDDEN_OPTIONS)
            .map(name -> System.getenv().getOrDefault(name, ""));
    if (!Files.isRegularFile(Path.of(archive))
        || Stream.concat(options.stream(), inherited).anyMatch(OWN_ARCHIVE.asPredicate())
        || mayHoldTutti(classPath)) {
      return List.of();
    }
    // A JVM whose other flags do not fit the archive goes without, and would say so at length.
    return List.of("-XX:SharedArchiveFile=".concat(archive), "-Xlog:cds*=off,aot*=off");
  }

  private static boolean mayHoldTutti(String classPath) throws IOException {
    List<URL> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (entry.endsWith("*")) {
        return true;
      }
      entries.add(new File(entry).getAbsoluteFile().toURI().toURL());
    }
    try (URLClassLoader program = new URLClassLoader(entries.toArray(new URL[0]), null)) {
      return program.findResource("dev/tutti/Tutti.class") != null;
    }
  }
}
