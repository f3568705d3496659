package dev.tutti.ffi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Compiles C for tests. */
public final class CCompiler {
  private CCompiler() {}

  /** Runs gcc on some source, and fails with what it said unless it succeeds. */
  public static void run(String source, String... arguments) throws Exception {
    Prerequisites.programs("gcc");
    List<String> command = new ArrayList<>(List.of("gcc", "-x", "c", "-"));
    command.addAll(List.of(arguments));
    Process gcc = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (var input = gcc.outputWriter()) {
      input.write(source);
    }
    String output = gcc.inputReader().readAllAsString();
    assertThat(gcc.waitFor()).as(output).isZero();
  }

  /**
   * Returns C assertions that a class's constants and {@link Field}s are the headers'. A constant
   * named {@code SIZEOF_NAME} is the size of {@code struct name}.
   */
  public static List<String> assertionsOn(Class<?> abi) throws IllegalAccessException {
    List<String> assertions = new ArrayList<>();
    for (var member : abi.getDeclaredFields()) {
      member.setAccessible(true);
      String name = member.getName();
      if (member.get(null) instanceof Field field) {
        assertions.add(assertionOn(field));
      } else if (name.startsWith("SIZEOF_")) {
        String struct = name.substring("SIZEOF_".length()).toLowerCase(Locale.ROOT);
        assertions.add(assertion("sizeof(struct %s) == %s".formatted(struct, member.get(null))));
      } else {
        assertions.add(assertion("(long) %s == %sL".formatted(name, member.get(null))));
      }
    }
    return assertions;
  }

  public static String assertionOn(Field field) {
    return assertion(
        "offsetof(%1$s, %2$s) == %3$d && sizeof(((%1$s *) 0)->%2$s) == %4$d && sizeof(%1$s) <= %5$d"
            .formatted(
                field.struct(), field.name(), field.offset(), field.bytes(), CMemory.STRUCT_BYTES));
  }

  private static String assertion(String condition) {
    return "_Static_assert(%1$s, \"%1$s\");".formatted(condition);
  }
}
