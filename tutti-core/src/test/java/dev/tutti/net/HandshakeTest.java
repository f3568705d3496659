package dev.tutti.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Handshakes over wires in memory, which deliver in random pieces and may damage a byte. */
class HandshakeTest {
  private static final Greeting DIALER = new Greeting(1, 2, 3);
  private static final Greeting LISTENER = new Greeting(1, 0, 0);

  private final Random random = new Random(1);
  private final Secret secret = Secret.random();

  private static final class Stream {
    final ByteBuffer written = ByteBuffer.allocate(8192);
    int read;
    int damagedAt = -1;
  }

  private record Pipe(Stream in, Stream out, Random random) implements Wire {
    @Override
    public int read(ByteBuffer target) {
      int bytes = piece(Math.min(target.remaining(), in.written.position() - in.read));
      for (int i = 0; i < bytes; i++, in.read++) {
        int damage = in.read == in.damagedAt ? 1 + random.nextInt(255) : 0;
        target.put((byte) (in.written.get(in.read) ^ damage));
      }
      return bytes;
    }

    @Override
    public int write(ByteBuffer source) {
      int bytes = piece(source.remaining());
      for (int i = 0; i < bytes; i++) {
        out.written.put(source.get());
      }
      return bytes;
    }

    private int piece(int most) {
      return random.nextBoolean() ? most : random.nextInt(most + 1);
    }

    @Override
    public boolean flush() {
      return true;
    }

    @Override
    public SocketChannel socket() {
      throw new UnsupportedOperationException();
    }
  }

  private final class Pair {
    final Stream forth = new Stream();
    final Stream back = new Stream();
    final Handshake dialer;
    final Handshake listener;

    Pair(Tls tls) {
      dialer = Handshake.dialing(new Pipe(back, forth, random), secret, tls, DIALER, 0);
      listener = Handshake.listening(new Pipe(forth, back, random), secret, tls, LISTENER);
    }

    boolean succeeds() {
      try {
        return run(dialer, listener);
      } catch (IOException _) {
        return false;
      }
    }
  }

  private static boolean run(Handshake... ends) throws IOException {
    int ready = 0;
    for (int turn = 0; turn < 200 && ready < ends.length; turn++) {
      ready = 0;
      for (Handshake end : ends) {
        ready += end.advance() ? 1 : 0;
        if (end.stage() == Handshake.Stage.CHOICE) {
          end.commit();
        }
      }
    }
    return ready == ends.length;
  }

  @Test
  void damageToAnyByteFailsIt() {
    Pair whole = new Pair(null);
    assertThat(whole.succeeds()).isTrue();
    assertThat(whole.listener.peer()).isEqualTo(DIALER);
    assertThat(new String(whole.forth.written.array(), ISO_8859_1))
        .doesNotContain(new String(secret.bytes(), ISO_8859_1));
    for (int i = 0; i < 10 * whole.forth.read; i++) {
      Pair pair = new Pair(null);
      (random.nextBoolean() ? pair.forth : pair.back).damagedAt = i % whole.forth.read;
      assertThat(pair.succeeds()).as("case %d", i).isFalse();
    }
  }

  @Test
  void damageUnderTlsIsAnIoErrorOrHarmless() {
    Tls tls = new Tls(new Variables(Map.of()));
    Pair whole = new Pair(tls);
    assertThat(whole.succeeds()).isTrue();
    int failures = 0;
    for (int i = 0; i < 60; i++) {
      Pair pair = new Pair(tls);
      (i % 2 == 0 ? pair.forth : pair.back).damagedAt = random.nextInt(whole.forth.read);
      failures += pair.succeeds() ? 0 : 1;
    }
    assertThat(failures).isGreaterThan(50); // TLS ignores a record's version.
  }

  @Test
  void aReplayOrAnEchoProvesNothing() {
    Pair recorded = new Pair(null);
    assertThat(recorded.succeeds()).isTrue();
    Pair replay = new Pair(null);
    replay.forth.written.put(recorded.forth.written.flip());
    assertThatThrownBy(() -> run(replay.listener)).hasMessageContaining("secret differs");

    Pair another = new Pair(null);
    another.back.written.put(recorded.back.written.flip());
    assertThatThrownBy(() -> run(another.dialer)).hasMessageContaining("secret differs");

    Stream loop = new Stream();
    Handshake echoed = Handshake.dialing(new Pipe(loop, loop, random), secret, null, DIALER, 2);
    assertThatThrownBy(() -> run(echoed)).hasMessageContaining("echo");
  }

  @Test
  void aProofDoesNotCarryOverToAnotherTlsSession() throws IOException {
    Tls tls = new Tls(new Variables(Map.of()));
    Pair left = new Pair(tls);
    Pair right = new Pair(tls);
    run(left.dialer);
    run(right.listener);
    left.back.written.put(right.back.written.array(), 0, Handshake.PREFACE_BYTES);
    right.forth.written.put(left.forth.written.array(), 0, Handshake.PREFACE_BYTES);
    left.forth.read = Handshake.PREFACE_BYTES;
    right.back.read = Handshake.PREFACE_BYTES;
    TlsWire near = new TlsWire(new Pipe(left.forth, left.back, random), tls.engine(false));
    TlsWire far = new TlsWire(new Pipe(right.back, right.forth, random), tls.engine(true));
    for (int turn = 0; turn < 30; turn++) {
      run(left.dialer);
      near.negotiate();
      far.negotiate();
      run(right.listener);
    }
    Wires.send(far, Wires.receive(near, ByteBuffer.allocate(Secret.PROOF_BYTES)));
    assertThatThrownBy(() -> run(right.listener)).hasMessageContaining("secret differs");
  }
}
