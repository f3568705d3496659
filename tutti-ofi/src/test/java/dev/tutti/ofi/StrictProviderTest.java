package dev.tutti.ofi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.config.Variables;
import dev.tutti.conformance.FabricConformance;
import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.fabric.Residence;
import dev.tutti.ffi.CCompiler;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Everything again under the demands of {@code strict.c}, with raw keys in jobs of odd size. */
@Tag("long")
class StrictProviderTest extends FabricConformance {
  private static final Path LIBRARY = Path.of("target/libstrict.so").toAbsolutePath();

  @BeforeAll
  static void compile() throws Exception {
    Builds.requireSystem();
    // Loaded as the dependency of strict.c, libfabric would call that in place of itself.
    new OfiLibrary().version();
    CCompiler.run(
        Files.readString(Path.of("src/test/c/strict.c")),
        "-shared",
        "-fPIC",
        "-o",
        LIBRARY.toString(),
        "-lfabric");
  }

  @Override
  protected Map<String, String> settings() {
    return Builds.at(LIBRARY, "strict");
  }

  @Override
  protected Tutti.Builder job(int ranks) {
    return super.job(ranks).set("FI_PROVIDER", ranks % 2 == 0 ? "strict" : "strict-raw");
  }

  private static long seen(String variable) {
    return CMemory.word(
        SymbolLookup.libraryLookup(LIBRARY, Arena.global()).findOrThrow(variable).address());
  }

  @Test
  void longMessagesAreWrittenAndShortOnesInjected() {
    List<String> counters = List.of("refusals", "injects", "notices", "raw_keys");
    List<Long> before = new ArrayList<>();
    job(3)
        .runThreads(
            3,
            comm -> {
              if (comm.rank() == 0) {
                counters.forEach(counter -> before.add(seen(counter)));
              }
              comm.barrier();
              comm.allReduce(new float[1 << 20], ReduceOp.SUM);
            });
    for (int index = 0; index < counters.size(); index++) {
      assertThat(seen(counters.get(index)))
          .as(counters.get(index))
          .isGreaterThan(before.get(index));
    }
  }

  @Test
  void longMessagesAreSentWhereWritesCarryNoNotice() {
    job(2)
        .set("FI_PROVIDER", "cxi")
        .set("TUTTI_OFI_DOMAINS", "lo")
        .runThreads(
            2,
            comm -> {
              float[] values = new float[1 << 18];
              Arrays.fill(values, comm.rank() + 1);
              comm.allReduce(values, ReduceOp.SUM);
              assertThat(values).containsOnly(3);
            });
  }

  /** The address is one that the CPU would fault on. */
  @Test
  void deviceMemoryReachesTheProviderAsItIs() throws IOException {
    try (FabricEndpoint endpoint =
        new OfiLibrary()
            .open(FabricLibrary.Use.DEVICE_TRANSFERS, new Variables(settings()), true)
            .getFirst()) {
      endpoint.register(0x5000, 100, new Residence(Residence.Kind.CUDA, 3, -1, 0), true);
      assertThat(lastRegistration()).containsExactly(Abi.FI_HMEM_CUDA, 3L, -1L, 0x5000L);
      endpoint.register(0x9040, 100, new Residence(Residence.Kind.GAUDI, 1, 42, 64), true);
      assertThat(lastRegistration()).containsExactly(Abi.FI_HMEM_SYNAPSEAI, 1L, 42L, 0x9040L);
    }
  }

  private static List<Long> lastRegistration() {
    return Stream.of("iface", "device", "descriptor", "address")
        .map(name -> seen("last_" + name))
        .toList();
  }

  @AfterAll
  static void nothingBrokeADemandOrStayedRegistered() {
    assertThat(seen("violations")).isZero();
    assertThat(seen("open_regions")).isZero();
  }
}
