package dev.tutti.os;

import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Files for their owner alone. Where there are no POSIX modes, the parent's rules apply. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> OWNER_ALL =
      Set.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

  private PrivateFiles() {}

  /** Makes a directory of mode 0700, unless it exists. */
  public static Path directory(Path path) throws IOException {
    return Files.isDirectory(path) ? path : Files.createDirectories(path, mode(path, OWNER_ALL));
  }

  /** Returns the attributes that give a new file mode 0600. */
  public static FileAttribute<?>[] fileMode(Path path) {
    return mode(path, Set.of(OWNER_READ, OWNER_WRITE));
  }

  /** Returns whether the mode, if there is one, grants nothing to the group and to others. */
  public static boolean isClosedToOthers(Path path) throws IOException {
    return !hasModes(path) || OWNER_ALL.containsAll(Files.getPosixFilePermissions(path));
  }

  public static boolean hasModes(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static FileAttribute<?>[] mode(Path path, Set<PosixFilePermission> permissions) {
    return hasModes(path)
        ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
        : new FileAttribute<?>[0];
  }
}
