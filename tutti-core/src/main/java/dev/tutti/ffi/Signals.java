package dev.tutti.ffi;

import java.io.IOException;
import java.lang.foreign.Arena;

/**
 * Keeps a library from taking over the JVM's signal handlers. The JVM handles SIGSEGV in its normal
 * work, and a library that takes that for a crash ends the process.
 */
public final class Signals {
  /** Hang-up, interrupt, illegal instruction, abort, bus, arithmetic, segmentation, terminate. */
  private static final int[] GUARDED = {1, 2, 4, 6, 7, 8, 11, 15};

  /** More than any {@code struct sigaction}. */
  private static final int ACTION_BYTES = 256;

  /** Something that may install handlers. */
  public interface Action<T> {
    T run() throws IOException;
  }

  private Signals() {}

  /** Runs an action, and puts the handlers back as they were. */
  public static synchronized <T> T keptThrough(Action<T> action) throws IOException {
    CFunction sigaction = CLibrary.LIBC.function("sigaction");
    try (Arena arena = Arena.ofConfined()) {
      long saved = arena.allocate((long) GUARDED.length * ACTION_BYTES, Long.BYTES).address();
      for (int index = 0; index < GUARDED.length; index++) {
        sigaction.call(GUARDED[index], 0, saved + (long) index * ACTION_BYTES);
      }
      try {
        return action.run();
      } finally {
        for (int index = 0; index < GUARDED.length; index++) {
          sigaction.call(GUARDED[index], saved + (long) index * ACTION_BYTES, 0);
        }
      }
    }
  }
}
