package dev.tutti.net;

import dev.tutti.config.Variables;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** The source of TLS 1.3 engines: with the user's certificates, or else with a throw-away one. */
final class Tls {
  static final String KEY_STORE = "TUTTI_KEYSTORE";
  private static final String TRUST_STORE = "TUTTI_TRUSTSTORE";
  private static final String PROTOCOL = "TLSv1.3";

  private final SSLContext context;
  private final boolean checksCertificates;

  Tls(Variables variables) {
    checksCertificates = variables.has(KEY_STORE) || variables.has(TRUST_STORE);
    try {
      context = SSLContext.getInstance(PROTOCOL);
      if (checksCertificates) {
        context.init(keys(variables), trust(variables), null);
      } else {
        context.init(
            new KeyManager[] {new ThrowAwayIdentity()},
            new TrustManager[] {new ThrowAwayIdentity.Trust()},
            null);
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("TUTTI_TLS is on, but TLS cannot be set up: " + e, e);
    }
  }

  SSLEngine engine(boolean dials) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(dials);
    engine.setEnabledProtocols(new String[] {PROTOCOL});
    engine.setNeedClientAuth(checksCertificates);
    return engine;
  }

  private static KeyManager[] keys(Variables variables) throws GeneralSecurityException {
    KeyStore store = load(variables, KEY_STORE);
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password(variables, KEY_STORE));
        return factory.getKeyManagers();
      }
    }
    throw new IllegalArgumentException(KEY_STORE + " names a store that holds no private key");
  }

  private static TrustManager[] trust(Variables variables) throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(load(variables, variables.has(TRUST_STORE) ? TRUST_STORE : KEY_STORE));
    return factory.getTrustManagers();
  }

  private static KeyStore load(Variables variables, String name) {
    return variables.parse(
        name,
        "",
        path -> {
          try {
            return KeyStore.getInstance(new File(path), password(variables, name));
          } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                "it must name a PKCS #12 or JKS file that %s_PASSWORD opens (%s)"
                    .formatted(name, e.getMessage()),
                e);
          }
        });
  }

  private static char[] password(Variables variables, String store) {
    return variables.values().getOrDefault(store + "_PASSWORD", "").toCharArray();
  }
}
