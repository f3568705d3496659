package dev.tutti.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Prerequisites;
import dev.tutti.config.Variables;
import dev.tutti.device.Backend;
import dev.tutti.ffi.CCompiler;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;

/** The bindings against the real headers and the real NCCL, and a machine with no GPU. */
class BindingsTest {
  private static String signature(String symbol, String result, String parameters) {
    return "_Static_assert(__builtin_types_compatible_p(typeof(%1$s), %2$s(%3$s)), \"%1$s\");"
        .formatted(symbol, result, parameters);
  }

  /** A name that the header turns into another is an older version of the function. */
  private static String isNotRenamed(String symbol) {
    return "_Static_assert(sizeof EXPANDED(%1$s) == sizeof \"%1$s\", \"%1$s is superseded\");"
        .formatted(symbol);
  }

  @Test
  void signaturesConstantsAndSizesAreTheHeaders() throws Exception {
    List<String> lines = new ArrayList<>(List.of("#include <cuda.h>", "#include <nccl.h>"));
    lines.add("#define QUOTED(name) #name\n#define EXPANDED(name) QUOTED(name)");
    for (DriverCall call : DriverCall.values()) {
      lines.add(signature(call.symbol, "CUresult", call.parameters));
      lines.add(isNotRenamed(call.symbol));
    }
    for (NcclCall call : NcclCall.values()) {
      boolean text = call == NcclCall.ERROR_TEXT || call == NcclCall.LAST_ERROR;
      lines.add(signature(call.symbol, text ? "const char *" : "ncclResult_t", call.parameters));
    }
    lines.addAll(CCompiler.assertionsOn(Abi.class));
    lines.add(
        "_Static_assert(sizeof(ncclUniqueId) == %d, \"id\");".formatted(Backend.INVITATION_BYTES));
    lines.add("_Static_assert(sizeof(ncclUniqueId) == NCCL_UNIQUE_ID_BYTES, \"id\");");
    lines.add("_Static_assert(sizeof(CUuuid) == 16 && sizeof(CUdevice) == 4, \"device\");");
    Doubles.gcc(String.join("\n", lines), "-fsyntax-only");
  }

  @Test
  void theRealNcclLoadsAndTellsItsVersionAndItsErrors() throws Exception {
    Path library = Prerequisites.peer("cuda/lib/libnccl.so.2");
    Nccl nccl = new Nccl(new Variables(Map.of(Nccl.VARIABLE, library.toString())));
    assertThat(library.toRealPath()).hasFileName(nccl.toString().replace("NCCL ", "libnccl.so."));
    assertThatThrownBy(() -> nccl.call(NcclCall.STATE, 0, 0))
        .hasMessageStartingWith("ncclCommGetAsyncError: invalid argument");
  }

  /** Asks for a GPU, and catches nothing. */
  static final class Program {
    static void main() {
      IO.println(Gpu.at(0));
    }
  }

  private static void assertOneLine(Map<String, String> variables, String text) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Program.class.getName());
    builder.environment().keySet().removeIf(name -> name.endsWith("_OPTIONS"));
    builder.environment().putAll(variables);
    Process process = builder.redirectErrorStream(true).start();
    assertThat(process.inputReader().lines().toList())
        .singleElement(InstanceOfAssertFactories.STRING)
        .contains("Device memory needs a GPU, but", text);
    assertThat(process.waitFor()).isEqualTo(1);
  }

  @Test
  void noDriverIsOneLine() throws Exception {
    assertOneLine(Map.of(Driver.VARIABLE, "/nowhere/libcuda.so.1"), "Install NVIDIA's driver");
    assertOneLine(Map.of(Driver.VARIABLE, "libm.so.6"), "too old");
  }

  @Test
  void noGpuIsOneLine() throws Exception {
    Map<String, String> variables = new HashMap<>(Doubles.environment());
    variables.put(Doubles.GPUS, "0");
    assertOneLine(variables, "no CUDA-capable device");
  }
}
