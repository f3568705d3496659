package dev.tutti.cli.doctor;

import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** glibc's {@code dlopen} and its kin, which tell more than Java's look-ups do. */
final class DynamicLinker {
  private static final int RTLD_NOW = 2;
  private static final int RTLD_GLOBAL = 0x100;
  private static final int RTLD_DI_SERINFO = 4;
  private static final int RTLD_DI_SERINFOSIZE = 5;

  /** A {@code Dl_serinfo} has a size and a count, and then entries that start with a name. */
  private static final int SERINFO_COUNT = 8;

  private static final int SERINFO_ENTRIES = 16;
  private static final int SERPATH_BYTES = 16;

  // Looking up a function clears the last error, so all are looked up first.
  private final CFunction dlopen = libc("dlopen");
  private final CFunction dlerror = libc("dlerror");
  private final CFunction dlsym = libc("dlsym");
  private final CFunction dladdr = libc("dladdr");
  private final CFunction dlinfo = libc("dlinfo");
  private final Arena arena;

  DynamicLinker(Arena arena) {
    this.arena = arena;
  }

  static CFunction libc(String function) {
    return new CFunction(Linker.nativeLinker().defaultLookup().findOrThrow(function));
  }

  /** Returns the handle of the program and of the libraries whose symbols all can see. */
  long program() {
    return dlopen.call(0, RTLD_NOW, 0);
  }

  /** Opens a library as if the program were linked with it. */
  long link(String name) throws IOException {
    return open(name, RTLD_NOW | RTLD_GLOBAL);
  }

  /** Opens a library as another would, which may have folders of its own to look in. */
  long openFrom(long opener, String name) throws IOException {
    List<String> folders = name.contains("/") ? List.of() : ownSearchPath(opener);
    return open(
        folders.stream()
            .map(folder -> folder + "/" + name)
            .filter(path -> Files.exists(Path.of(path)))
            .findFirst()
            .orElse(name),
        RTLD_NOW);
  }

  private long open(String name, int flags) throws IOException {
    long handle = dlopen.call(arena.allocateFrom(name).address(), flags, 0);
    if (handle == 0) {
      throw new IOException(CMemory.string(dlerror.call(0, 0, 0)));
    }
    return handle;
  }

  /** Leaves out the last folders, which all libraries share, and before which the cache comes. */
  private List<String> ownSearchPath(long library) {
    List<String> own = searchPath(library);
    List<String> usual = searchPath(program());
    while (!own.isEmpty() && !usual.isEmpty() && own.getLast().equals(usual.removeLast())) {
      own.removeLast();
    }
    return own;
  }

  private List<String> searchPath(long library) {
    long sizes = CMemory.struct(arena);
    List<String> folders = new ArrayList<>();
    if ((int) dlinfo.call(library, RTLD_DI_SERINFOSIZE, sizes) == 0) {
      long info = arena.allocate(CMemory.word(sizes), Long.BYTES).address();
      dlinfo.call(library, RTLD_DI_SERINFOSIZE, info);
      dlinfo.call(library, RTLD_DI_SERINFO, info);
      for (long entry = 0; entry < CMemory.integer(info + SERINFO_COUNT); entry++) {
        folders.add(CMemory.string(CMemory.word(info + SERINFO_ENTRIES + entry * SERPATH_BYTES)));
      }
    }
    return folders;
  }

  /** Returns the address of a symbol, or 0. */
  long find(long library, String symbol) {
    return dlsym.call(library, arena.allocateFrom(symbol).address(), 0);
  }

  /** Returns the file that holds an address. */
  Path fileOf(long address) throws IOException {
    long info = CMemory.struct(arena);
    dladdr.call(address, info, 0);
    return Path.of(CMemory.string(CMemory.word(info))).toRealPath();
  }
}
