package dev.tutti.ffi;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Map;

/** A shared library. It stays loaded, because such libraries start threads and register hooks. */
public final class CLibrary {
  static final CLibrary LIBC = new CLibrary("libc", Linker.nativeLinker().defaultLookup());

  /** {@code RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL}. */
  private static final int MAKE_GLOBAL = 0x1 | 0x4 | 0x100;

  private final String name;
  private final SymbolLookup symbols;

  private CLibrary(String name, SymbolLookup symbols) {
    this.name = name;
    this.symbols = symbols;
  }

  /**
   * Loads a library by its soname or path.
   *
   * @param environment variables to set first, where the library reads them as it loads
   * @param cure what the error tells the user to do
   */
  public static CLibrary load(String name, Map<String, String> environment, String cure)
      throws IOException {
    try {
      requireNativeAccess();
      return Signals.keptThrough(
          () -> {
            environment.forEach(CLibrary::setVariable);
            return new CLibrary(name, SymbolLookup.libraryLookup(name, Arena.global()));
          });
    } catch (IllegalArgumentException missing) {
      throw new IOException(name + " cannot be loaded. " + cure, missing);
    } catch (IllegalCallerException denied) {
      throw new IOException(name + " cannot be loaded: " + denied.getMessage(), denied);
    }
  }

  /** Fails now, and not later in a class's initializer, where the JVM denies native access. */
  private static void requireNativeAccess() {
    var _ = MemorySegment.NULL.reinterpret(0);
  }

  private static void setVariable(String name, String value) {
    try (Arena arena = Arena.ofConfined()) {
      LIBC.function("setenv")
          .call(arena.allocateFrom(name).address(), arena.allocateFrom(value).address(), 1);
    }
  }

  /**
   * Shows its symbols to the libraries that are loaded later, as linking a program with it does.
   */
  public void exportSymbols() {
    try (Arena arena = Arena.ofConfined()) {
      LIBC.function("dlopen").call(arena.allocateFrom(name).address(), MAKE_GLOBAL, 0);
    }
  }

  public boolean has(String function) {
    return symbols.find(function).isPresent();
  }

  public CFunction function(String function) {
    return new CFunction(
        symbols
            .find(function)
            .orElseThrow(() -> new IllegalStateException(name + " has no " + function)));
  }
}
