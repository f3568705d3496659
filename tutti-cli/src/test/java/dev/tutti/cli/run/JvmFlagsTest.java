package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class JvmFlagsTest {
  @Test
  void theHintsNameMethodsThatExist() throws ClassNotFoundException {
    for (String hint : JvmFlags.COMPILED_APART) {
      String[] parts = hint.split("::", -1);
      assertThat(Class.forName(parts[0]).getDeclaredMethods())
          .extracting(Method::getName)
          .contains(parts[1]);
    }
  }
}
