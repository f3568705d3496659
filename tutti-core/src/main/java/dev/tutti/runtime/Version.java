package dev.tutti.runtime;

/** Which Tutti this is. */
final class Version {
  /** A test holds it equal to the build's, since a manifest does not survive shading. */
  static final String CURRENT = "0.1.0-SNAPSHOT";

  private Version() {}
}
