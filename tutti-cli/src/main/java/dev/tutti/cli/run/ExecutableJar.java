package dev.tutti.cli.run;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * What {@code java -jar} takes from a manifest, restated as arguments. {@code Class-Path} needs no
 * restating: the class loader follows it in any jar.
 */
record ExecutableJar(String mainClass, List<String> options) {
  static ExecutableJar read(String path) {
    Attributes manifest;
    try (JarFile jar = new JarFile(path)) {
      manifest = Objects.requireNonNullElse(jar.getManifest(), new Manifest()).getMainAttributes();
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read " + path + " as a jar", e);
    }
    String mainClass = manifest.getValue(Attributes.Name.MAIN_CLASS);
    if (mainClass == null) {
      throw new IllegalArgumentException(path + " has no Main-Class in its manifest");
    }
    return new ExecutableJar(
        mainClass.strip(),
        Stream.concat(grants(manifest, "Add-Exports"), grants(manifest, "Add-Opens")).toList());
  }

  private static Stream<String> grants(Attributes manifest, String attribute) {
    String option = "--" + attribute.toLowerCase(Locale.ROOT);
    return Stream.ofNullable(manifest.getValue(attribute))
        .flatMap(packages -> Stream.of(packages.split(" ")))
        .filter(name -> !name.isEmpty())
        .map(name -> option + "=" + name + "=ALL-UNNAMED");
  }
}
