package dev.tutti.transfer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * An arena that deregisters its regions as it closes, and frees them when nothing can touch them.
 */
final class AgentArena implements Arena {
  private final Arena arena;
  private final Registry registry;
  private boolean closed;

  AgentArena(Arena arena, Registry registry) {
    this.arena = arena;
    this.registry = registry;
    Scopes.adopt(arena);
  }

  @Override
  public synchronized MemorySegment allocate(long bytes, long alignment) {
    requireOpen();
    return arena.allocate(bytes, alignment);
  }

  @Override
  public MemorySegment.Scope scope() {
    return arena.scope();
  }

  @Override
  public synchronized void close() {
    requireOpen();
    closed = true;
    try {
      registry.closeRegionsIn(scope());
    } finally {
      Scopes.release(scope());
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the arena is closed");
    }
  }
}
