package dev.tutti.net;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One end of the exchange that opens every connection. It never blocks.
 *
 * <pre>
 * dialer                     listener
 *   preface          <->     preface     magic, version, role, TLS, job, rank, purpose, nonce
 *          (the TLS handshake, if both want it)
 *   proof             ->
 *                    <-      proof       or zeros, if the dialer's was wrong
 *   commit            ->                 on only one of the connections that race
 *                    <-      commit
 * </pre>
 *
 * <p>A proof is the HMAC of the prover's role, both prefaces and the TLS exporter's bytes. The role
 * stops reflection, the nonces stop replay, and the exporter stops a relay between two TLS
 * sessions. The listener proves last, so that a stranger who dials gets nothing to test guesses
 * against. Every message has a fixed size.
 */
final class Handshake {
  static final int PREFACE_BYTES = 40;
  private static final int MAGIC = 0x54555454; // "TUTT"
  private static final short VERSION = 1;
  private static final int NONCE_BYTES = 16;
  private static final byte DIALER = 'D';
  private static final byte LISTENER = 'L';
  private static final byte COMMIT = 'C';

  /** What this end waits for. */
  enum Stage {
    PREFACE,
    TLS,
    PROOF,
    /** The dialer's call to {@link #commit}. */
    CHOICE,
    COMMIT,
    NOTHING
  }

  private final Secret secret;
  private final @Nullable Tls tls;
  private final Greeting own;
  private final boolean dials;
  private final int expectedRank;
  private final byte[] ownPreface;
  private final byte[] peerPreface = new byte[PREFACE_BYTES];
  private byte[] binding = {};
  private Wire wire;
  private Stage stage = Stage.PREFACE;
  private ByteBuffer input = ByteBuffer.wrap(peerPreface);
  private ByteBuffer output;
  private boolean flushed;
  private @Nullable Greeting peer;

  static Handshake dialing(Wire wire, Secret secret, @Nullable Tls tls, Greeting own, int rank) {
    return new Handshake(wire, secret, tls, own, true, rank);
  }

  static Handshake listening(Wire wire, Secret secret, @Nullable Tls tls, Greeting own) {
    return new Handshake(wire, secret, tls, own, false, 0);
  }

  private Handshake(
      Wire wire, Secret secret, @Nullable Tls tls, Greeting own, boolean dials, int expectedRank) {
    this.wire = wire;
    this.secret = secret;
    this.tls = tls;
    this.own = own;
    this.dials = dials;
    this.expectedRank = expectedRank;
    byte[] nonce = new byte[NONCE_BYTES];
    new SecureRandom().nextBytes(nonce);
    output = ByteBuffer.allocate(PREFACE_BYTES).putInt(MAGIC).putShort(VERSION);
    output.put(dials ? DIALER : LISTENER).put((byte) (tls == null ? 0 : 1));
    output.putLong(own.job()).putInt(own.rank()).putInt(own.purpose()).put(nonce).flip();
    ownPreface = output.array();
  }

  Stage stage() {
    return stage;
  }

  Wire wire() {
    return wire;
  }

  Greeting peer() {
    return Objects.requireNonNull(peer);
  }

  /** Returns the selector operation that lets {@link #advance} go on. */
  int interest() {
    return flushed ? SelectionKey.OP_READ : SelectionKey.OP_WRITE;
  }

  /** Makes this the connection that the listener keeps. */
  void commit() {
    output = ByteBuffer.wrap(new byte[] {COMMIT});
    expect(Stage.COMMIT, 1);
  }

  /** Goes as far as it can, and returns whether the wire is ready for use. */
  boolean advance() throws IOException {
    try {
      while (send() && stage != Stage.NOTHING && step()) {}
      return send() && stage == Stage.NOTHING;
    } catch (SSLException e) {
      throw new AuthenticationException(
          "TLS failed (%s); every rank needs a TUTTI_KEYSTORE that the others trust, or none may have one"
              .formatted(e.getMessage()));
    }
  }

  private boolean step() throws IOException {
    if (stage == Stage.TLS && wire instanceof TlsWire encrypted) {
      if (!encrypted.negotiate()) {
        return false;
      }
      binding = encrypted.binding();
      beginProofs();
    } else if (stage == Stage.CHOICE || !receive()) {
      return false;
    } else if (stage == Stage.PREFACE) {
      onPreface();
    } else if (stage == Stage.PROOF) {
      onProof();
    } else {
      onCommit();
    }
    return true;
  }

  private void onPreface() throws IOException {
    if (input.getInt() != MAGIC) {
      throw new ProtocolException("it is not Tutti");
    } else if (input.getShort() != VERSION) {
      throw new AuthenticationException("it speaks another protocol; use one version of Tutti");
    } else if (input.get() != (dials ? LISTENER : DIALER)) {
      throw new ProtocolException("it is an echo");
    }
    boolean peerEncrypts = input.get() != 0;
    peer = new Greeting(input.getLong(), input.getInt(), input.getInt());
    if (peer.job() != own.job()) {
      throw new ProtocolException("it belongs to another job");
    } else if (dials && peer.rank() != expectedRank) {
      throw new ProtocolException("it is rank " + peer.rank());
    } else if (peerEncrypts != (tls != null)) {
      throw new AuthenticationException(
          "TLS is on %s only; give TUTTI_TLS the same value on every rank"
              .formatted(peerEncrypts ? "there" : "here"));
    }
    if (tls == null) {
      beginProofs();
    } else {
      wire = new TlsWire(wire, tls.engine(dials));
      stage = Stage.TLS;
    }
  }

  private void beginProofs() {
    if (dials) {
      output = ByteBuffer.wrap(proof(DIALER));
    }
    expect(Stage.PROOF, Secret.PROOF_BYTES);
  }

  private void onProof() throws IOException {
    if (!MessageDigest.isEqual(input.array(), proof(dials ? LISTENER : DIALER))) {
      if (!dials) {
        wire.write(ByteBuffer.allocate(Secret.PROOF_BYTES));
      }
      throw new AuthenticationException(
          "its secret differs; set TUTTI_SECRET to the same random text on every rank, or give every host the same ~/.tutti/secret");
    }
    if (dials) {
      stage = Stage.CHOICE;
    } else {
      output = ByteBuffer.wrap(proof(LISTENER));
      expect(Stage.COMMIT, 1);
    }
  }

  private void onCommit() throws IOException {
    if (input.get() != COMMIT) {
      throw new ProtocolException("it broke off the handshake");
    }
    if (!dials) {
      output = ByteBuffer.wrap(new byte[] {COMMIT});
    }
    stage = Stage.NOTHING;
  }

  private byte[] proof(byte role) {
    return secret.prove(
        new byte[] {role},
        dials ? ownPreface : peerPreface,
        dials ? peerPreface : ownPreface,
        binding);
  }

  private void expect(Stage next, int bytes) {
    stage = next;
    input = ByteBuffer.allocate(bytes);
  }

  private boolean send() throws IOException {
    if (output.hasRemaining()) {
      wire.write(output);
    }
    flushed = wire.flush() && !output.hasRemaining();
    return flushed;
  }

  private boolean receive() throws IOException {
    while (input.hasRemaining()) {
      int bytes = wire.read(input);
      if (bytes < 0) {
        throw new EOFException("it hung up");
      } else if (bytes == 0) {
        return false;
      }
    }
    input.flip();
    return true;
  }
}
