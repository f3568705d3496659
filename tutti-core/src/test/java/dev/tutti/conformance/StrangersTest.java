package dev.tutti.conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients without the secret call at the ports of a job that is under way, and it goes on. */
class StrangersTest {
  private static final String LISTENER = "tutti-listener-";
  private static final int RANKS = 4;
  private static final int ROUNDS = 40;
  private static final int PREFACE_BYTES = 40;
  private static final int ROLE_AT = 6;
  private static final int RANK_AT = 16;

  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void junkIsDroppedAndTheJobGoesOn(String tls) {
    List<Integer> otherJobs = ports();
    Tutti.builder()
        .timeout(Suite.PATIENCE)
        .set("TUTTI_TRANSPORTS", "tcp")
        .set("TUTTI_TLS", tls)
        .runThreads(
            RANKS,
            comm -> {
              List<Integer> ports = new ArrayList<>(ports());
              ports.removeAll(otherJobs);
              assertThat(ports).hasSize(RANKS);
              int port = ports.get(comm.rank());
              Random random = new Random(comm.rank());
              try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) { // Silent.
                for (int round = 0; round < ROUNDS; round++) {
                  pester(comm, port, round, random);
                }
              }
            });
  }

  /** Returns the ports of this JVM's listeners, which their threads are named after. */
  private static List<Integer> ports() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith(LISTENER))
        .map(name -> Integer.valueOf(name.substring(LISTENER.length())))
        .sorted()
        .toList();
  }

  private static void pester(Communicator comm, int port, int round, Random random)
      throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) Suite.PATIENCE.toMillis());
      byte[] preface = socket.getInputStream().readNBytes(PREFACE_BYTES);
      socket.getOutputStream().write(junk(preface, round, random));
      long[] values = new long[1 + round * round * 10];
      Arrays.fill(values, comm.rank() + round);
      comm.allReduce(values, ReduceOp.SUM);
      assertThat(Arrays.stream(values).distinct()).containsExactly(6 + (long) RANKS * round);
      assertThat(lastWords(socket)).hasSizeLessThanOrEqualTo(64);
    }
  }

  /** Most of it starts as a rank of this very job would, and so gets past the first checks. */
  private static byte[] junk(byte[] preface, int round, Random random) {
    byte[] bytes = new byte[PREFACE_BYTES + random.nextInt(2000)];
    random.nextBytes(bytes);
    if (round % 5 == 0) {
      return round % 2 == 0 ? bytes : "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII);
    }
    ByteBuffer.wrap(bytes).put(preface).put(ROLE_AT, (byte) 'D').putInt(RANK_AT, round % RANKS);
    if (round % 5 == 1) {
      bytes[random.nextInt(PREFACE_BYTES)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
    }
    return round % 5 == 2 ? Arrays.copyOf(bytes, random.nextInt(PREFACE_BYTES + 32)) : bytes;
  }

  /** Returns what the listener says before it hangs up, which is a refusal at most. */
  private static byte[] lastWords(Socket socket) throws IOException {
    try {
      socket.shutdownOutput();
      return socket.getInputStream().readAllBytes();
    } catch (SocketException reset) {
      return new byte[0];
    }
  }
}
