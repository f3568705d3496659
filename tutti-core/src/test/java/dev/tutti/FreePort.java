package dev.tutti;

import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** A port for a server that a test starts later. */
public final class FreePort {
  /** Below those that kernels hand out, one of which could be gone again before it is used. */
  private static final int FIRST = 20_000;

  private static final int END = 29_000;

  private FreePort() {}

  public static int pick() throws IOException {
    while (true) {
      try (ServerSocket probe = new ServerSocket(ThreadLocalRandom.current().nextInt(FIRST, END))) {
        return probe.getLocalPort();
      } catch (BindException _) {
        // Another will do.
      }
    }
  }
}
