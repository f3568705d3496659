package dev.tutti.ofi;

import dev.tutti.Prerequisites;
import java.nio.file.Path;
import java.util.Map;

/** The settings that pick a build of libfabric and a provider. */
final class Builds {
  private Builds() {}

  static void requireSystem() {
    Prerequisites.file("/usr/include/rdma/fabric.h", "Debian's libfabric-dev");
  }

  static Map<String, String> system(String provider, int rails) {
    requireSystem();
    return Map.of(
        "TUTTI_TRANSPORTS", "ofi", "FI_PROVIDER", provider, "TUTTI_OFI_RAILS", "" + rails);
  }

  static Map<String, String> conda(String provider) {
    return at(Prerequisites.peer("openmpi/lib/libfabric.so.1"), provider);
  }

  static Map<String, String> at(Path library, String provider) {
    return Map.of(
        "TUTTI_TRANSPORTS", "ofi", "FI_PROVIDER", provider, Libfabric.VARIABLE, library.toString());
  }
}
