package dev.tutti.ffi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CLibraryTest {
  static final class Loader {
    private Loader() {}

    public static void main(String[] arguments) {
      try {
        CLibrary.load("libm.so.6", Map.of(), "");
      } catch (IOException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  @Test
  void saysSoIfTheJvmDeniesNativeAccess() throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--illegal-native-access=deny",
                "-cp",
                System.getProperty("java.class.path"),
                Loader.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(process.inputReader().readAllAsString())
        .contains("libm.so.6 cannot be loaded", "native access");
    assertThat(process.waitFor()).isZero();
  }
}
