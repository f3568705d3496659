package dev.tutti.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.config.Variables;
import dev.tutti.os.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** What the processes of a job know and strangers do not. */
public final class Secret {
  static final int PROOF_BYTES = 32;
  private static final int RANDOM_BYTES = 32;
  private static final String MAC = "HmacSHA256";

  private final byte[] bytes;

  private Secret(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Secret random() {
    return new Secret(randomBytes());
  }

  public static Secret of(byte[] bytes) {
    if (bytes.length == 0) {
      throw new IllegalArgumentException("a secret must not be empty");
    }
    return new Secret(bytes.clone());
  }

  /**
   * Returns {@code TUTTI_SECRET}, or else the text in {@code ~/.tutti/secret}, which it makes if
   * need be.
   */
  public static Secret find(Variables variables) throws IOException {
    Optional<String> given = variables.get("TUTTI_SECRET");
    if (given.isPresent()) {
      return of(given.get().getBytes(UTF_8));
    }
    String home = variables.get("HOME").orElse(System.getProperty("user.home", ""));
    Path file = Path.of(home, ".tutti", "secret");
    try {
      return of(readOrMake(file).getBytes(UTF_8));
    } catch (IOException e) {
      throw new IOException(
          "Cannot use the key file %s (%s). Mend that, or set TUTTI_SECRET to the same random text on every rank."
              .formatted(file, e.getClass() == IOException.class ? e.getMessage() : e),
          e);
    }
  }

  private static String readOrMake(Path file) throws IOException {
    if (!file.isAbsolute()) {
      throw new IOException("the home directory is unknown");
    }
    if (!Files.exists(file)) {
      make(file);
    }
    if (!PrivateFiles.isClosedToOthers(file)) {
      throw new IOException("other users have access to it; it needs mode 0600");
    }
    String text = Files.readString(file).strip();
    if (text.isEmpty()) {
      throw new IOException("it is empty");
    }
    return text;
  }

  /** Links a finished draft, because a link is atomic even on NFS and never replaces a file. */
  private static void make(Path file) throws IOException {
    Path draft = Files.createTempFile(PrivateFiles.directory(file.resolveSibling("")), "draft", "");
    try {
      String text = HexFormat.of().formatHex(randomBytes()) + "\n";
      Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException _) {
      // Another rank was first.
    } finally {
      Files.delete(draft);
    }
  }

  public byte[] bytes() {
    return bytes.clone();
  }

  /** Returns a number that only holders of the secret can tell from a job's. */
  public long tokenFor(long job) {
    return ByteBuffer.wrap(prove(("token of job " + job).getBytes(UTF_8))).getLong();
  }

  /** Returns the message authentication code of the parts, one after another. */
  byte[] prove(byte[]... parts) {
    try {
      Mac mac = Mac.getInstance(MAC);
      mac.init(new SecretKeySpec(bytes, MAC));
      for (byte[] part : parts) {
        mac.update(part);
      }
      return mac.doFinal();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM cannot compute " + MAC, e);
    }
  }

  private static byte[] randomBytes() {
    byte[] bytes = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }

  @Override
  public String toString() {
    return "Secret[hidden]";
  }
}
