package dev.tutti.os;

import java.lang.foreign.MemorySegment;

/** Finds memory that Tutti's own threads may not touch. */
public final class Confinement {
  /** A thread that owns no arena. It is never started. */
  private static final Thread STRANGER =
      Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});

  private Confinement() {}

  /** Returns whether a segment belongs to a confined arena, whichever thread owns it. */
  public static boolean isConfined(MemorySegment segment) {
    return !segment.isAccessibleBy(STRANGER);
  }
}
