package dev.tutti.transfer;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Keeps somebody else's arena from closing. Java has no call for that, but it does keep a segment
 * alive while a native function has it as an argument. So a thread calls a function that is only a
 * way back into Java, and sleeps there.
 */
final class ScopeHold {
  private static final long STACK_BYTES = 256 << 10;
  private static final ThreadLocal<ScopeHold> OF_THREAD = new ThreadLocal<>();
  private static final MethodHandle SLEEP_IN_NATIVE_CALL = link();

  private final CompletableFuture<Boolean> held = new CompletableFuture<>();
  private final CompletableFuture<Boolean> unwanted = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private ScopeHold() {}

  /** Returns once the segment's arena can no longer close. */
  static ScopeHold on(MemorySegment memory) {
    ScopeHold hold = new ScopeHold();
    Thread.ofPlatform()
        .name("tutti-arena-hold")
        .daemon()
        .stackSize(STACK_BYTES)
        .start(() -> hold.run(memory));
    try {
      hold.held.join();
    } catch (CompletionException e) {
      throw new IllegalArgumentException("the memory's arena is closed", e);
    }
    return hold;
  }

  /** Returns once the arena can close again. */
  void release() {
    unwanted.complete(true);
    ended.join();
  }

  private void run(MemorySegment memory) {
    OF_THREAD.set(this);
    try {
      SLEEP_IN_NATIVE_CALL.invokeExact(memory);
    } catch (Throwable closed) {
      held.completeExceptionally(closed);
    }
    ended.complete(true);
  }

  static void sleep(MemorySegment unused) {
    ScopeHold hold = requireNonNull(OF_THREAD.get());
    hold.held.complete(true);
    hold.unwanted.join();
  }

  private static MethodHandle link() {
    FunctionDescriptor type = FunctionDescriptor.ofVoid(ADDRESS);
    Linker linker = Linker.nativeLinker();
    try {
      MethodHandle sleep =
          MethodHandles.lookup().findStatic(ScopeHold.class, "sleep", type.toMethodType());
      return linker.downcallHandle(linker.upcallStub(sleep, type, Arena.global()), type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("ScopeHold.sleep", e);
    }
  }
}
