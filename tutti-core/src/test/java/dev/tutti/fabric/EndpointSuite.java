package dev.tutti.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.fabric.FabricEndpoint.Registration;
import dev.tutti.fabric.FabricEndpoint.RemoteRegion;
import dev.tutti.ffi.CCompiler;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every library must do beyond carrying the conformance suite. */
public abstract class EndpointSuite {
  private static final int BYTES = 150_001;

  private interface Operation {
    Outcome post() throws IOException;
  }

  private final List<FabricEndpoint> endpoints = new ArrayList<>();
  private final List<String> events = new ArrayList<>();
  private final FabricEndpoint.Listener listener =
      new FabricEndpoint.Listener() {
        @Override
        public void onDone(int token, int bytes) {
          events.add("done " + token);
        }

        @Override
        public void onFailure(int token, String reason) {
          events.add(reason);
        }

        @Override
        public void onNotice(int notice) {
          events.add("notice " + notice);
        }
      };

  /** Returns {@code TUTTI_TRANSPORTS} and whatever else picks the library and its provider. */
  protected abstract Map<String, String> settings();

  private Tutti.Builder job() {
    Tutti.Builder job = Tutti.builder();
    settings().forEach(job::set);
    return job;
  }

  private FabricEndpoint open() throws IOException {
    FabricLibrary library = FabricLibrary.named(settings().get("TUTTI_TRANSPORTS"));
    endpoints.addAll(library.open(FabricLibrary.Use.TRANSFERS, new Variables(settings()), true));
    return endpoints.getLast();
  }

  @AfterEach
  void closeEndpoints() {
    endpoints.forEach(FabricEndpoint::close);
  }

  private void complete(Operation operation) throws IOException {
    Outcome outcome;
    while ((outcome = operation.post()) == Outcome.BUSY) {
      progress();
    }
    if (outcome == Outcome.PENDING) {
      while (events.isEmpty()) {
        progress();
      }
      assertThat(events).containsExactly("done 7");
      events.clear();
    }
  }

  private void progress() throws IOException {
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
    for (FabricEndpoint endpoint : endpoints) {
      endpoint.progress(listener);
    }
  }

  @Test
  void writesAndReadsAtAnOffsetAndNowhereElse() throws IOException {
    byte[] data = new byte[BYTES];
    new Random(1).nextBytes(data);
    FabricEndpoint initiator = open();
    FabricEndpoint target = open();
    MemorySegment near = Arena.global().allocate(2 * BYTES).copyFrom(MemorySegment.ofArray(data));
    MemorySegment far = Arena.global().allocate(BYTES + 20);
    Registration local = initiator.register(near.address(), near.byteSize(), Residence.HOST, false);
    Registration exposed = target.register(far.address(), far.byteSize(), Residence.HOST, true);
    int peer = initiator.connect(target.address());
    RemoteRegion remote = initiator.reach(peer, exposed.key());

    complete(() -> initiator.write(remote, 13, local, near.address(), BYTES, 7));
    complete(() -> initiator.flush(peer, 7));
    assertThat(far.asSlice(13, BYTES).toArray(JAVA_BYTE)).isEqualTo(data);
    assertThat(far.asSlice(0, 13).toArray(JAVA_BYTE)).containsOnly(0);
    assertThat(far.asSlice(13 + BYTES).toArray(JAVA_BYTE)).containsOnly(0);

    complete(() -> initiator.read(remote, 13, local, near.address() + BYTES, BYTES, 7));
    assertThat(near.asSlice(BYTES).toArray(JAVA_BYTE)).isEqualTo(data);
  }

  /** Compiled code leaves null checks and stack overflows to the JVM's SIGSEGV handler. */
  @Test
  void theJvmKeepsItsSignalsThroughRealTraffic() {
    job()
        .runThreads(
            2,
            comm -> {
              float[] data = new float[300_000];
              Arrays.fill(data, comm.rank() + 1);
              comm.allReduce(data, ReduceOp.SUM);
              assertThat(data).containsOnly(3);
              assertThat(countNullsInHotCode()).isEqualTo(10);
              assertThatThrownBy(() -> recurse(0)).isInstanceOf(StackOverflowError.class);
              assertThat(comm.allReduce(1L, ReduceOp.SUM)).isEqualTo(2);
            });
  }

  private static int countNullsInHotCode() {
    int nulls = 0;
    int[] present = {1};
    for (int round = 1; round <= 20_000_000; round++) {
      try {
        nulls += lengthOf(round % 2_000_000 == 0 ? null : present) - 1;
      } catch (NullPointerException expected) {
        nulls++;
      }
    }
    return nulls;
  }

  private static int lengthOf(int[] array) {
    return array.length;
  }

  private static int recurse(int depth) {
    return depth < 0 ? 0 : recurse(depth + 1) + 1;
  }

  @Test
  void tlsRefusesIt() {
    assertThatThrownBy(() -> job().set("TUTTI_TLS", "on").runThreads(2, Communicator::barrier))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("cannot encrypt");
  }

  @Test
  void aMissingLibraryIsAnErrorThatSaysWhatToInstall() {
    assertThatThrownBy(() -> withLibrary("libabsent.so.1").runThreads(2, Communicator::barrier))
        .isInstanceOf(TuttiException.class)
        .hasMessageContainingAll("Rank 0", "libabsent.so.1 cannot be loaded", "Install", "Debian");
  }

  @Test
  void anOldLibraryIsAnErrorThatSaysWhatToInstall(@TempDir Path directory) throws Exception {
    String library = directory.resolve("libold.so").toString();
    CCompiler.run(
        "int fi_version() { return 0x10009; } char *ucp_get_version_string() { return \"1.9.0\"; }",
        "-shared",
        "-fPIC",
        "-o",
        library);
    assertThatThrownBy(() -> withLibrary(library).runThreads(2, Communicator::barrier))
        .hasMessageContainingAll(" 1.9", "is too old", "Install");
  }

  private Tutti.Builder withLibrary(String name) {
    return job().set("TUTTI_OFI_LIBRARY", name).set("TUTTI_UCX_LIBRARY", name);
  }
}
