package dev.tutti.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.FakeGpus;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.ffi.CCompiler;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the doctor says of GPUs, and of plugins that the tests compile for the real NCCL. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class NetPluginTest {
  private static final String AWS =
      """
      const char *banner = "NET/OFI Initializing aws-ofi-nccl 1.13.2-aws";
      const char *ncclNetPlugin_v6 = "Old", *ncclNetPlugin_v8 = "Libfabric", *ncclNetPlugin_v99 = "Future";
      """;
  private static final String OTHER = "const char *ncclNetPlugin_v10 = \"Other\";";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Test
  void listsTheGpus() throws Exception {
    Result result =
        new Shell(directory)
            .run(FakeGpus.exportsWith(FakeGpus.CARD_FACTS, directory) + "tutti doctor");

    assertThat(result.out()).containsPattern("GPU 3 +Test double, 64 MiB, at 0000:a3:00\n");
  }

  @Test
  void ranksFindTheDefaultPluginAndTheNewestCommonInterface() throws Exception {
    Path plugin = library("libnccl-net-ofi.so", AWS);
    Files.createSymbolicLink(directory.resolve("libnccl-net.so"), plugin);

    assertThat(doctor("", "--ranks 2"))
        .containsOnlyOnce(
            "aws-ofi-nccl 1.13.2-aws, network \"Libfabric\", interface v8, at "
                + plugin.toRealPath());
    assertThat(doctor("NCCL_NET_PLUGIN=None", ""))
        .containsPattern("NCCL plugin +none")
        .doesNotContain("network plugin");
  }

  @Test
  void aListIsTriedInOrderAndEachFailureIsExplained() throws Exception {
    library("libnccl-net-ofi.so", AWS);
    library("libother.so", OTHER);
    library("libnccl-net-ancient.so", "const char *ncclNetPlugin_v2 = \"Ancient\";");
    library(
        "libnccl-net-unlinked.so", "int fi_getinfo(void); int init(void) { return fi_getinfo(); }");
    Files.writeString(directory.resolve("junk"), "not a library");

    assertThat(doctor("NCCL_NET_PLUGIN=typo,ancient,,unlinked,./junk,libother.so,ofi", ""))
        .containsPattern(
            "NCCL plugin +version unknown, network \"Other\", interface v10, .*\n +or else +aws-ofi-nccl")
        .containsPattern("WARNING: .* typo .* not found")
        .containsPattern("WARNING: .* ancient .* has no ncclNetPlugin_vN")
        .containsPattern("WARNING: .* unlinked .* undefined symbol: fi_getinfo")
        .containsPattern("WARNING: .* ./junk .* unusable");
  }

  @Test
  void theSettingMayComeFromAFileAndThePluginFromNcclsOwnFolder() throws Exception {
    Files.createDirectory(directory.resolve("own"));
    library("own/libnccl-net-other.so", OTHER);
    library(
        "own/libnccl.so.2",
        "const char *name = \"ncclNetPlugin_v10\"; int ncclGetVersion(int *v) { *v = 22707; return 0; }");
    Files.writeString(
        directory.resolve(".nccl.conf"), "#NCCL_NET_PLUGIN=x\nNCCL_NET_PLUGIN=other\n");

    assertThat(doctor("TUTTI_NCCL_LIBRARY=$PWD/own/libnccl.so.2", ""))
        .containsPattern("network \"Other\", .*/own/libnccl-net-other.so\n");
  }

  @Test
  void aPluginThatCrashesOrHangsHarmsNoRank() throws Exception {
    String onLoad = "#include <unistd.h>\n__attribute__((constructor)) void start(void) { %s; }";
    library("libnccl-net-crash.so", onLoad.formatted("*(volatile int *) 8 = 0"));
    library("libnccl-net-hang.so", onLoad.formatted("for (;;) pause()"));

    assertThat(doctor("NCCL_NET_PLUGIN=crash", ""))
        .containsPattern("WARNING: .* crash .* ends the process");
    assertThat(doctor("NCCL_NET_PLUGIN=hang", "--ranks 2"))
        .containsPattern("WARNING: .* hang .* hangs");
    assertThat(directory).isDirectoryNotContaining("glob:**/{hs_err,core}*");
  }

  private Path library(String name, String source) throws Exception {
    Path file = directory.resolve(name);
    CCompiler.run(source, "-shared", "-fPIC", "-Wl,-rpath,$ORIGIN", "-o", file.toString());
    return file;
  }

  private String doctor(String variables, String flags) throws Exception {
    Result result =
        new Shell(directory)
            .run(
                "export HOME=$PWD LD_LIBRARY_PATH=$PWD TUTTI_NCCL_LIBRARY='%s'; %s tutti doctor %s"
                    .formatted(Prerequisites.peer("cuda/lib/libnccl.so.2"), variables, flags));
    assertThat(result.status()).as("%s", result).isZero();
    return result.out();
  }
}
