package dev.tutti.control;

import java.lang.reflect.Proxy;
import java.util.function.BiFunction;

/** A roster that a test writes as one switch over the methods' names. */
final class StubRoster {
  private StubRoster() {}

  /**
   * Makes one.
   *
   * @param answers is given a method's name and its first argument; null stands for false too
   */
  static Roster of(int size, BiFunction<String, Object, Object> answers) {
    return (Roster)
        Proxy.newProxyInstance(
            Roster.class.getClassLoader(),
            new Class<?>[] {Roster.class},
            (_, method, args) -> {
              Object answer =
                  switch (method.getName()) {
                    case "size" -> size;
                    case "name" -> "rank " + args[0];
                    default -> answers.apply(method.getName(), args == null ? null : args[0]);
                  };
              return answer == null && method.getReturnType() == boolean.class ? false : answer;
            });
  }
}
