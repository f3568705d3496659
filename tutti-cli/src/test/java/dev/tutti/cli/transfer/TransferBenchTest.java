package dev.tutti.cli.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.cli.FakeGpus;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.cli.gpu.HostAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransferBenchTest {
  private static final String SMALL =
      " --max_block_size 8K --max_batch_size=2 --total_buffer_size 1M --num_iter 20 --warmup_iter 2 --check_consistency";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "shm, tutti bench transfer --ranks 2",
    "tcp, TUTTI_TRANSPORTS=tcp tutti bench transfer --ranks 2 --op_type READ --pipeline_depth 3 --recreate_xfer --prepared_xfer",
    "shm, tutti bench transfer --ranks 3 --scheme manytoone --memory-kind native --num_threads 2 --reregister_mem --randomize_location_mode blockaligned",
    "file, tutti bench transfer --ranks 1 --backend POSIX --filepath ."
  })
  void printsARowForEachBlockAndBatchSize(String backend, String command) throws Exception {
    Result result = new Shell(directory).run(command + SMALL);

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out())
        .containsPattern("Backend +: " + backend)
        .contains("Block Size (B)", "P99 Tx (us)", "Consistency check: OK");
    assertThat(
            result.lines().stream()
                .filter(line -> line.matches("\\d.*"))
                .map(line -> line.split(" +", -1))
                .map(cells -> cells[0] + "x" + cells[1]))
        .containsExactly("4096x1", "4096x2", "8192x1", "8192x2");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "VRAM, VRAM, --ranks 2 --memory-kind device --pipeline_depth 2 --reregister_mem",
    "DRAM, VRAM, --ranks 2 --target_seg_type VRAM --op_type READ --backend TCP",
    "VRAM, DRAM, --ranks 1 --initiator_seg_type VRAM --backend POSIX --filepath ."
  })
  void eitherSideMayBeOnAGpu(String initiator, String target, String flags) throws Exception {
    Result result =
        new Shell(directory).run(FakeGpus.exports() + "tutti bench transfer " + flags + SMALL);

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out())
        .containsPattern(
            "Initiator seg type +: %s\nTarget seg type +: %s".formatted(initiator, target))
        .contains("Consistency check: OK");
  }

  @Test
  void aBufferThatIsTooSmallIsRefusedOnce() throws Exception {
    Result result = new Shell(directory).run("tutti bench transfer --ranks 2 --max_batch_size 1K");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).containsOnlyOnce("--total_buffer_size");
  }

  @Test
  void theCheckFindsWipedAndMisplacedBlocks() {
    Flags flags = new Flags();
    flags.bufferBytes = 4096;
    flags.maxBlockBytes = 64;
    List<Lane> lanes = Lane.all(flags, 2);
    MemorySegment source = Arena.ofAuto().allocate(4096);
    MemorySegment destination = Arena.ofAuto().allocate(4096);
    HostAccess host = new HostAccess(null);
    RowData target =
        new RowData(flags, lanes, 1, host, Span.of(destination, DataType.INT8), 0, 64, 4);
    new RowData(flags, lanes, 0, host, Span.of(source, DataType.INT8), 0, 64, 4).prepare(List.of());

    assertThat(target.countWrongBlocks(List.of())).isEqualTo(4);
    destination.copyFrom(source);
    assertThat(target.countWrongBlocks(List.of())).isZero();
    destination.copyFrom(source.asSlice(64, 64));
    assertThat(target.countWrongBlocks(List.of())).isOne();
  }

  @Test
  @Tag("long")
  void theExampleStreamsItsCache() throws Exception {
    Result result =
        new Shell(directory)
            .run(
                "TUTTI_SECRET=test tutti run -n 2 '%s/../examples/KvCache.java'"
                    .formatted(Shell.BIN));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.lines())
        .contains("prefill: sent request 2 over shm", "decode: request 2 has its 200 pages");
  }
}
