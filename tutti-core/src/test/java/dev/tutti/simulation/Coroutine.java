package dev.tutti.simulation;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Code with a stack of its own, which runs on its resumer's thread. It is the JDK's continuation,
 * since a virtual thread cannot be given a scheduler, and so needs {@code --add-exports
 * java.base/jdk.internal.vm=ALL-UNNAMED}.
 */
final class Coroutine {
  private static final MethodHandle MAKE;
  private static final MethodHandle RESUME;
  private static final MethodHandle SUSPEND;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      Class<?> type = Class.forName("jdk.internal.vm.Continuation");
      Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
      Object scope = scopeType.getConstructor(String.class).newInstance("simulation");
      MAKE =
          lookup
              .findConstructor(type, methodType(void.class, scopeType, Runnable.class))
              .bindTo(scope)
              .asType(methodType(Object.class, Runnable.class));
      RESUME =
          lookup
              .findVirtual(type, "run", methodType(void.class))
              .asType(methodType(void.class, Object.class));
      SUSPEND =
          lookup
              .findStatic(type, "yield", methodType(boolean.class, scopeType))
              .bindTo(scope)
              .asType(methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private final Object continuation;

  Coroutine(Runnable body) {
    try {
      continuation = (Object) MAKE.invokeExact(body);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Runs it until it suspends or ends, and throws what it throws. */
  void resume() {
    try {
      RESUME.invokeExact(continuation);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Returns from the {@link #resume} that is running the caller. */
  static void suspend() {
    try {
      SUSPEND.invokeExact();
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
