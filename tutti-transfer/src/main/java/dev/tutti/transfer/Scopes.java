package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** Counts the regions in each arena, over all this JVM's agents, and keeps it open for them. */
final class Scopes {
  private static final class Use {
    final Runnable end;
    int count;

    Use(Runnable end) {
      this.end = end;
    }
  }

  private static final Map<MemorySegment.Scope, Use> USES = new HashMap<>();

  private Scopes() {}

  /** Takes over an arena, which closes when its owner and its regions have all released it. */
  static synchronized void adopt(Arena arena) {
    USES.computeIfAbsent(arena.scope(), _ -> new Use(arena::close)).count++;
  }

  static synchronized void retain(MemorySegment memory) {
    USES.computeIfAbsent(memory.scope(), _ -> new Use(ScopeHold.on(memory)::release)).count++;
  }

  static synchronized void release(MemorySegment.Scope scope) {
    Use use = requireNonNull(USES.get(scope));
    if (--use.count == 0) {
      USES.remove(scope);
      use.end.run();
    }
  }
}
