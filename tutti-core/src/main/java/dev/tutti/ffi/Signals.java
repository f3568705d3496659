package dev.tutti.ffi;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps a library from taking over the JVM's signal handlers. The JVM handles SIGSEGV in its normal
 * work, and a library that takes that for a crash ends the process.
 */
public final class Signals {
  /**
   * Variables that stop UCX and PSM from installing handlers as they load. Any network library may
   * load either, also later and on a thread of its own.
   */
  public static final Map<String, String> OPT_OUTS =
      Map.of(
          "UCX_ERROR_SIGNALS", "",
          "UCX_DEBUG_SIGNO", "0",
          "IPATH_NO_BACKTRACE", "1",
          "HFI_NO_BACKTRACE", "1");

  /** Hang-up, interrupt, illegal instruction, abort, bus, arithmetic, segmentation, terminate. */
  private static final int[] GUARDED = {1, 2, 4, 6, 7, 8, 11, 15};

  /** More than any {@code struct sigaction}. */
  private static final int ACTION_BYTES = 256;

  /** Something that may install handlers. */
  public interface Action<T> {
    T run() throws IOException;
  }

  /** The JVM's handlers, as they were when the first of the actions under way began. */
  private static final long SAVED =
      Arena.global().allocate((long) GUARDED.length * ACTION_BYTES, Long.BYTES).address();

  private static int underWay;

  private Signals() {}

  /** Runs an action, and puts the handlers back as they were. One such runs at a time. */
  public static synchronized <T> T keptThrough(Action<T> action) throws IOException {
    save();
    try {
      return action.run();
    } finally {
      restore();
    }
  }

  /** As {@link #keptThrough}, for an action that may wait for another thread's. */
  public static <T> T keptThroughWaiting(Supplier<T> action) {
    save();
    try {
      return action.get();
    } finally {
      restore();
    }
  }

  private static synchronized void save() {
    if (underWay == 0) {
      CFunction sigaction = CLibrary.LIBC.function("sigaction");
      for (int index = 0; index < GUARDED.length; index++) {
        sigaction.call(GUARDED[index], 0, SAVED + (long) index * ACTION_BYTES);
      }
    }
    underWay++;
  }

  private static synchronized void restore() {
    underWay--;
    CFunction sigaction = CLibrary.LIBC.function("sigaction");
    for (int index = 0; index < GUARDED.length; index++) {
      sigaction.call(GUARDED[index], SAVED + (long) index * ACTION_BYTES, 0);
    }
  }
}
