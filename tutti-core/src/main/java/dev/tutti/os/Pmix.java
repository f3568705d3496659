package dev.tutti.os;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/**
 * The few calls of libpmix that make an all-gather. They may block for ever, and are thread-safe.
 *
 * <pre>
 * pmix_proc_t    0: char[256] namespace   256: uint32 rank
 * pmix_value_t   0: uint16 type             8: a union of 24 bytes; bytes are a pointer and a size
 * pmix_info_t    0: char[512] key         512: uint32 flags     520: pmix_value_t
 * </pre>
 */
public final class Pmix {
  private static final int PROC_RANK = 256;
  private static final int PROC_BYTES = 260;
  private static final int VALUE_DATA = 8;
  private static final int VALUE_SIZE = 16;
  private static final int VALUE_BYTES = 32;
  private static final int INFO_VALUE = 520;

  private static final short BOOL = 1;
  private static final short UINT32 = 14;
  private static final short BYTE_OBJECT = 27;
  private static final int SCOPE_GLOBAL = 3;
  private static final int RANK_WILDCARD = -2;

  private final SymbolLookup library;

  /**
   * Each handle costs milliseconds, so all calls share one. The 64-bit calling conventions pass the
   * first five integers or pointers in registers, and a function ignores those it does not take.
   */
  private final MethodHandle anyFunction;

  private final MemorySegment self = Arena.ofAuto().allocate(PROC_BYTES, Long.BYTES);

  /**
   * Loads the first of the libraries that will load, and connects to the launcher.
   *
   * @throws IllegalArgumentException if none will
   */
  public Pmix(List<String> libraries) throws IOException {
    library = load(libraries).or(Linker.nativeLinker().defaultLookup());
    anyFunction =
        Linker.nativeLinker()
            .downcallHandle(
                FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS));
    check("PMIx_Init", self);
  }

  private static SymbolLookup load(List<String> libraries) {
    for (String name : libraries) {
      try {
        SymbolLookup library = SymbolLookup.libraryLookup(name, Arena.global());
        if (library.find("PMIx_Init").isPresent()) {
          return library;
        }
      } catch (IllegalArgumentException | IllegalCallerException unusable) {
        // The error below covers both.
      }
    }
    throw new IllegalArgumentException(
        "The launcher speaks PMIx, but libpmix cannot be loaded as %s. Install it or give its path in TUTTI_PMIX_LIBRARY, and start Java with --enable-native-access=ALL-UNNAMED; or else set TUTTI_RENDEZVOUS."
            .formatted(String.join(" or ", libraries)));
  }

  public int rank() {
    return self.get(JAVA_INT, PROC_RANK);
  }

  public int jobSize() throws IOException {
    MemorySegment value = fetch(RANK_WILDCARD, "pmix.job.size", UINT32);
    int size = value.get(JAVA_INT, VALUE_DATA);
    call("free", value);
    return size;
  }

  /** Offers bytes to all ranks. */
  public void put(String key, byte[] bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
      value.set(JAVA_SHORT, 0, BYTE_OBJECT);
      value.set(ADDRESS, VALUE_DATA, arena.allocateFrom(JAVA_BYTE, bytes));
      value.set(JAVA_LONG, VALUE_SIZE, bytes.length);
      check("PMIx_Put", integer(SCOPE_GLOBAL), arena.allocateFrom(key), value);
      check("PMIx_Commit");
    }
  }

  /** Waits for all ranks, and brings what they have put to this host. */
  public void fence() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment collect = arena.allocate(INFO_VALUE + VALUE_BYTES, Long.BYTES);
      collect.setString(0, "pmix.collect");
      collect.set(JAVA_SHORT, INFO_VALUE, BOOL);
      collect.set(JAVA_BOOLEAN, INFO_VALUE + VALUE_DATA, true);
      check("PMIx_Fence", NULL, integer(0), collect, integer(1));
    }
  }

  public byte[] get(int rank, String key) throws IOException {
    MemorySegment value = fetch(rank, key, BYTE_OBJECT);
    MemorySegment data = value.get(ADDRESS, VALUE_DATA);
    byte[] bytes = data.reinterpret(value.get(JAVA_LONG, VALUE_SIZE)).toArray(JAVA_BYTE);
    // Older releases free values with a macro, which does just this.
    call("free", data);
    call("free", value);
    return bytes;
  }

  public void finish() throws IOException {
    check("PMIx_Finalize");
  }

  /** Returns a value that the caller must free. */
  private MemorySegment fetch(int rank, String key, short type) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment owner = arena.allocate(PROC_BYTES, Long.BYTES).copyFrom(self);
      owner.set(JAVA_INT, PROC_RANK, rank);
      MemorySegment result = arena.allocate(ADDRESS);
      check("PMIx_Get", owner, arena.allocateFrom(key), NULL, integer(0), result);
      MemorySegment value = result.get(ADDRESS, 0).reinterpret(VALUE_BYTES);
      if (value.get(JAVA_SHORT, 0) != type) {
        throw new IOException("PMIx_Get gave " + key + " the type " + value.get(JAVA_SHORT, 0));
      }
      return value;
    }
  }

  private void check(String function, MemorySegment... arguments) throws IOException {
    int status = (int) call(function, arguments);
    if (status != 0) {
      MemorySegment text = MemorySegment.ofAddress(call("PMIx_Error_string", integer(status)));
      throw new IOException(
          function + " failed with " + text.reinterpret(Integer.MAX_VALUE).getString(0));
    }
  }

  private long call(String function, MemorySegment... arguments) {
    MemorySegment[] all = {NULL, NULL, NULL, NULL, NULL};
    System.arraycopy(arguments, 0, all, 0, arguments.length);
    try {
      return (long)
          anyFunction.invokeExact(
              library.findOrThrow(function), all[0], all[1], all[2], all[3], all[4]);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static MemorySegment integer(int value) {
    return MemorySegment.ofAddress(value);
  }
}
