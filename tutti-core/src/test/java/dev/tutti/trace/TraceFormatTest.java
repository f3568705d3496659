package dev.tutti.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users keep traces, so whatever breaks these tests needs a new version of the format. */
class TraceFormatTest {
  @Test
  void theBytesOfFormat1(@TempDir Path folder) throws Exception {
    try (var rank = new MadeUpRank(folder, new Origin(0xab, 1, 2, 3, 4, 5, "h", "c", "tcp"))) {
      rank.call(0x10, 0x20);
      rank.pause(6, 7);
    }
    byte[] bytes = Files.readAllBytes(folder.resolve("job-00000000000000ab-rank-1.trace"));
    String record =
        "1000000000000000 2000000000000000 0100000000000000 0800000000000000 ffffff 03 18 01 4002";
    String expected =
        String.join(
            " ",
            "5455545449545243 01000000 01000000 11a1000000000000",
            "00000000 3d000000 ab00000000000000 01000000 02000000 0300000000000000",
            "0400000000000000 0500000000000000 01000000 68 01000000 63 03000000 746370 069c506e",
            "01000000 14000000 ab00000000000000 01000000 02000000 743e019b",
            "05000000 18a00000 ab00000000000000 0100000000000000 0000000000000000",
            record,
            "00".repeat(1023 * 40),
            "02000000 0c000000 04000000 72696e67 f9fbf04f",
            "03000000 14000000 0600000000000000 0700000000000000 a82befb5",
            "04000000 40000000 ab00000000000000 0000000000000000 0100000000000000",
            record);
    assertThat(HexFormat.of().formatHex(bytes)).isEqualTo(expected.replace(" ", ""));
  }

  @Test
  void theNumbersOfFormat1() {
    assertThat(Arrays.toString(CallName.values()))
        .isEqualTo(
            "[barrier, broadcast, reduce, allReduce, allGather, allGatherV, reduceScatter, reduceScatterV, allToAll, allToAllV, gather, gatherV, scatter, scatterV, scan, exclusiveScan, broadcastBytes, allGatherBytes, split, send, receive, sendReceive, exchange, subgroup, shrink, close, clockCheck]");
    assertThat(Arrays.toString(Form.values())).isEqualTo("[BLOCKING, ASYNC, PREPARED]");
    assertThat(Arrays.toString(Outcome.values()))
        .isEqualTo("[UNFINISHED, OK, BAD_ARGUMENT, MISMATCH, PEER_FAILED, TIMEOUT, FAILED]");
    assertThat(Arrays.toString(TraceFormat.State.values())).isEqualTo("[OPEN, CLOSED, STOPPED]");
    assertThat(TraceFormat.Block.ASIDE.ordinal()).isEqualTo(6);
    for (Collective collective : Collective.values()) {
      assertThat(CallName.of(collective)).hasToString(collective.methodName());
    }
  }

  @Test
  void anyFlippedBitOfARecordIsNoticed() {
    CallRecord record = new CallRecord();
    byte[] bytes = new byte[CallRecord.BYTES];
    MemorySegment memory = MemorySegment.ofArray(bytes);
    assertThat(record.read(memory, 0)).as("zeros").isFalse();
    record.startNanos = 123_456_789;
    record.endNanos = 987_654_321;
    record.write(memory, 0);
    assertThat(record.read(memory, 0)).isTrue();
    for (int bit = 0; bit < 8 * bytes.length; bit++) {
      bytes[bit / 8] ^= (byte) (1 << bit % 8);
      assertThat(record.read(memory, 0)).as("bit %d", bit).isFalse();
      bytes[bit / 8] ^= (byte) (1 << bit % 8);
    }
  }
}
