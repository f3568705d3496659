package dev.tutti.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * The name of an open file that is in no directory: its place in {@code /proc}, and a token. In
 * another PID namespace the same path is a stranger's file, so the token must match too.
 */
final class DescriptorName {
  private static final Pattern FORM = Pattern.compile("/proc/\\d+/fd/\\d+#tutti-[0-9a-f]+");

  private DescriptorName() {}

  static String newToken() {
    return "tutti-" + Host.uniqueToken();
  }

  static String of(long descriptor, String token) {
    return "/proc/" + Host.pid() + "/fd/" + descriptor + "#" + token;
  }

  /** Finds the file by its token, since Java does not tell a channel's descriptor. */
  static String find(String token) throws IOException {
    for (String descriptor : Host.descriptors()) {
      try {
        if (bears(Path.of("/proc/self/fd", descriptor), token)) {
          return of(Long.parseLong(descriptor), token);
        }
      } catch (NoSuchFileException closedMeanwhile) {
        // Then it was another.
      }
    }
    throw new IOException("cannot find " + token + " in /proc/self/fd");
  }

  /** Returns the path for such a name, or for an ordinary one. */
  static Path resolve(String name) throws IOException {
    if (!FORM.matcher(name).matches()) {
      return Path.of(name);
    }
    int split = name.indexOf('#');
    Path path = Path.of(name.substring(0, split));
    if (!bears(path, name.substring(split + 1))) {
      throw new NoSuchFileException(name);
    }
    return path;
  }

  private static boolean bears(Path descriptor, String token) throws IOException {
    return Files.readSymbolicLink(descriptor).toString().contains(token);
  }
}
