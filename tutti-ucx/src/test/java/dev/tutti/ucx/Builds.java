package dev.tutti.ucx;

import dev.tutti.Prerequisites;
import java.nio.file.Path;
import java.util.Map;

/** The settings that pick a build of UCX and its transports. */
final class Builds {
  private Builds() {}

  static void requireSystem() {
    Prerequisites.file("/usr/include/ucp/api/ucp.h", "Debian's libucx-dev");
  }

  static Map<String, String> system(String transports) {
    requireSystem();
    return Map.of("TUTTI_TRANSPORTS", "ucx", "UCX_TLS", transports);
  }

  static Map<String, String> conda(String transports) {
    Path library = Prerequisites.peer("openmpi/lib/libucp.so.0");
    return Map.of(
        "TUTTI_TRANSPORTS", "ucx", "UCX_TLS", transports, Ucp.VARIABLE, library.toString());
  }
}
