package dev.tutti.ofi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import dev.tutti.fabric.EndpointSuite;
import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.CCompiler;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class LibfabricTest {
  private static final String HEADERS =
      """
      #include <rdma/fi_cm.h>
      #include <rdma/fi_errno.h>
      #include <rdma/fi_rma.h>
      """;

  @Test
  void layoutsAndConstantsAreTheHeaders() throws Exception {
    Builds.requireSystem();
    StringJoiner source = new StringJoiner("\n").add(HEADERS);
    for (String assertion : CCompiler.assertionsOn(Abi.class)) {
      boolean recent = assertion.toLowerCase(Locale.ROOT).contains("dmabuf");
      source.add(recent ? "#ifdef FI_MR_DMABUF\n" + assertion + "\n#endif" : assertion);
    }
    for (Call call : Call.values()) {
      source.add(CCompiler.assertionOn(call.table)).add(CCompiler.assertionOn(call.entry));
    }
    CCompiler.run(source.toString(), "-fsyntax-only");
  }

  @Test
  void anUnknownProviderOrDomainIsNamed() {
    assertThatThrownBy(() -> open(Builds.system("nonesuch", 1)))
        .hasMessageContaining("no provider in FI_PROVIDER=nonesuch");
    Map<String, String> settings = new HashMap<>(Builds.system("tcp", 1));
    settings.put("TUTTI_OFI_DOMAINS", "lo, mlx9");
    assertThatThrownBy(() -> open(settings)).hasMessageContainingAll("names 'mlx9'", "lo");
  }

  @Test
  void aJobOnOneHostStaysOnLoopback() throws IOException {
    List<FabricEndpoint> rails = open(Builds.system("tcp", 3));
    rails.forEach(FabricEndpoint::close);
    assertThat(rails).hasSize(3).allMatch(rail -> rail.description().endsWith(" on lo"));
  }

  private static List<FabricEndpoint> open(Map<String, String> settings) throws IOException {
    return new OfiLibrary().open(FabricLibrary.Use.MESSAGES, new Variables(settings), true);
  }

  @Nested
  class Endpoints extends EndpointSuite {
    @Override
    protected Map<String, String> settings() {
      return Builds.system("tcp", 1);
    }
  }
}
