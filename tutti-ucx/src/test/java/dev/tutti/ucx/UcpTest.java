package dev.tutti.ucx;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Prerequisites;
import dev.tutti.config.Variables;
import dev.tutti.fabric.EndpointSuite;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.CCompiler;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class UcpTest {
  @Test
  void layoutsAndConstantsAreTheSystemHeaders() throws Exception {
    Builds.requireSystem();
    checkAgainst(Path.of("/usr/include"));
  }

  @Test
  void layoutsAndConstantsAreCondaForgesHeaders() throws Exception {
    checkAgainst(Prerequisites.peer("openmpi/include"));
  }

  private static void checkAgainst(Path headers) throws Exception {
    String assertions = String.join("\n", CCompiler.assertionsOn(Abi.class));
    CCompiler.run("#include <ucp/api/ucp.h>\n" + assertions, "-fsyntax-only", "-I" + headers);
  }

  @Test
  void anUnknownTransportIsNamed() {
    Variables settings = new Variables(Builds.system("nonesuch"));
    assertThatThrownBy(() -> new UcxLibrary().open(FabricLibrary.Use.MESSAGES, settings, true))
        .hasMessageContainingAll("nonesuch", "UCX_TLS");
  }

  @Nested
  class Endpoints extends EndpointSuite {
    @Override
    protected Map<String, String> settings() {
      return Builds.system("tcp");
    }
  }
}
