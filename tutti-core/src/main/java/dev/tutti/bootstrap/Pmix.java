package dev.tutti.bootstrap;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;

/**
 * The few calls of libpmix that make an all-gather. They may block for ever, and are thread-safe.
 *
 * <pre>
 * pmix_proc_t    0: char[256] namespace   256: uint32 rank
 * pmix_value_t   0: uint16 type             8: a union of 24 bytes; bytes are a pointer and a size
 * pmix_info_t    0: char[512] key         512: uint32 flags     520: pmix_value_t
 * </pre>
 */
final class Pmix {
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

  private final CLibrary library;
  private final MemorySegment self = Arena.ofAuto().allocate(PROC_BYTES, Long.BYTES);

  /**
   * Loads the first of the libraries that will load, and connects to the launcher.
   *
   * @throws IllegalArgumentException if none will
   */
  Pmix(List<String> libraries) throws IOException {
    library = load(libraries);
    check("PMIx_Init", self.address());
  }

  private static CLibrary load(List<String> libraries) {
    for (String name : libraries) {
      try {
        CLibrary library = CLibrary.load(name, Map.of(), "");
        if (library.has("PMIx_Init")) {
          return library;
        }
      } catch (IOException unusable) {
        // The error below covers all of them.
      }
    }
    throw new IllegalArgumentException(
        "The launcher speaks PMIx, but libpmix cannot be loaded as %s. Install it or give its path in TUTTI_PMIX_LIBRARY, and start Java with --enable-native-access=ALL-UNNAMED; or else set TUTTI_RENDEZVOUS."
            .formatted(String.join(" or ", libraries)));
  }

  int rank() {
    return self.get(JAVA_INT, PROC_RANK);
  }

  int jobSize() throws IOException {
    long value = fetch(RANK_WILDCARD, "pmix.job.size", UINT32);
    int size = CMemory.integer(value + VALUE_DATA);
    CMemory.free(value);
    return size;
  }

  /** Offers bytes to all ranks. */
  void put(String key, byte[] bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
      value.set(JAVA_SHORT, 0, BYTE_OBJECT);
      value.set(ADDRESS, VALUE_DATA, arena.allocateFrom(JAVA_BYTE, bytes));
      value.set(JAVA_LONG, VALUE_SIZE, bytes.length);
      check("PMIx_Put", SCOPE_GLOBAL, arena.allocateFrom(key).address(), value.address());
      check("PMIx_Commit");
    }
  }

  /** Waits for all ranks, and brings what they have put to this host. */
  void fence() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment collect = arena.allocate(INFO_VALUE + VALUE_BYTES, Long.BYTES);
      collect.setString(0, "pmix.collect");
      collect.set(JAVA_SHORT, INFO_VALUE, BOOL);
      collect.set(JAVA_BOOLEAN, INFO_VALUE + VALUE_DATA, true);
      check("PMIx_Fence", 0, 0, collect.address(), 1);
    }
  }

  byte[] get(int rank, String key) throws IOException {
    long value = fetch(rank, key, BYTE_OBJECT);
    long data = CMemory.word(value + VALUE_DATA);
    byte[] bytes = CMemory.bytes(data, CMemory.word(value + VALUE_SIZE));
    // Older releases free values with a macro, which does just this.
    CMemory.free(data);
    CMemory.free(value);
    return bytes;
  }

  void finish() throws IOException {
    check("PMIx_Finalize");
  }

  /** Returns the address of a value that the caller must free. */
  private long fetch(int rank, String key, short type) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment owner = arena.allocate(PROC_BYTES, Long.BYTES).copyFrom(self);
      owner.set(JAVA_INT, PROC_RANK, rank);
      long result = CMemory.struct(arena);
      check("PMIx_Get", owner.address(), arena.allocateFrom(key).address(), 0, 0, result);
      long value = CMemory.word(result);
      short found = MemorySegment.ofAddress(value).reinterpret(VALUE_BYTES).get(JAVA_SHORT, 0);
      if (found != type) {
        throw new IOException("PMIx_Get gave " + key + " the type " + found);
      }
      return value;
    }
  }

  /** Calls a function that returns a {@code pmix_status_t}, and throws unless all went well. */
  private void check(String function, long... arguments) throws IOException {
    int status = (int) library.function(function).invoke(arguments);
    if (status != 0) {
      String text = CMemory.string(library.function("PMIx_Error_string").call(status));
      throw new IOException(function + " failed with " + text);
    }
  }
}
