package dev.tutti.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.util.HexFormat;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * A listener's new key and self-signed certificate, which exist only because TLS needs them. They
 * prove nothing: {@link Handshake} does, by binding the secret to the TLS session.
 */
final class ThrowAwayIdentity extends X509ExtendedKeyManager {
  private static final String KEY_TYPE = "EC";
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int OBJECT_IDENTIFIER = 0x06;
  private static final int UTC_TIME = 0x17;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final String ECDSA_WITH_SHA256 = "2a8648ce3d040302";

  private final KeyPair keys;
  private final X509Certificate certificate;

  ThrowAwayIdentity() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(KEY_TYPE);
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    keys = generator.generateKeyPair();
    certificate = selfSigned(keys);
  }

  /** Writes out the least that RFC 5280 allows, as the JDK has no public API for it. */
  private static X509Certificate selfSigned(KeyPair keys) throws GeneralSecurityException {
    byte[] algorithm =
        der(SEQUENCE, der(OBJECT_IDENTIFIER, HexFormat.of().parseHex(ECDSA_WITH_SHA256)));
    byte[] name = new X500Principal("CN=tutti").getEncoded();
    byte[] always =
        der(
            SEQUENCE,
            der(UTC_TIME, "700101000000Z".getBytes(US_ASCII)),
            der(GENERALIZED_TIME, "99991231235959Z".getBytes(US_ASCII)));
    byte[] serial = der(INTEGER, new byte[] {1});
    byte[] claim =
        der(SEQUENCE, serial, algorithm, name, always, name, keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(keys.getPrivate());
    signer.update(claim);
    byte[] signed = der(SEQUENCE, claim, algorithm, der(BIT_STRING, new byte[1], signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(signed));
  }

  private static byte[] der(int tag, byte[]... parts) {
    var content = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      content.writeBytes(part);
    }
    var value = new ByteArrayOutputStream();
    value.write(tag);
    if (content.size() > 0xff) {
      value.write(0x82);
      value.write(content.size() >> 8);
    } else if (content.size() > 0x7f) {
      value.write(0x81);
    }
    value.write(content.size());
    value.writeBytes(content.toByteArray());
    return value.toByteArray();
  }

  @Override
  public @Nullable String chooseEngineServerAlias(String type, Principal[] by, SSLEngine engine) {
    return type.equals(KEY_TYPE) ? KEY_TYPE : null;
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return new X509Certificate[] {certificate};
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return keys.getPrivate();
  }

  @Override
  public String @Nullable [] getServerAliases(String type, Principal[] by) {
    return null;
  }

  @Override
  public @Nullable String chooseServerAlias(String type, Principal[] by, Socket socket) {
    return null;
  }

  @Override
  public String @Nullable [] getClientAliases(String type, Principal[] by) {
    return null;
  }

  @Override
  public @Nullable String chooseClientAlias(String[] types, Principal[] by, Socket socket) {
    return null;
  }

  /** Takes any certificate, and leaves it to the secret to unmask a man in the middle. */
  static final class Trust implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
