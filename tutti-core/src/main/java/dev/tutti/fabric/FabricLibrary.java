package dev.tutti.fabric;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.util.List;
import java.util.ServiceLoader;

/** A native library that moves bytes between hosts. Modules offer them as services. */
public interface FabricLibrary {
  /** What endpoints are for. A library may need to know before it picks its hardware. */
  enum Use {
    /** Datagrams between the ranks of a job. */
    MESSAGES,
    /** One-sided reads and writes of host memory. */
    TRANSFERS,
    /** The same, where some regions are on a device. */
    DEVICE_TRANSFERS
  }

  /** Returns its name in {@code TUTTI_TRANSPORTS}. This loads no native code. */
  String name();

  /**
   * Loads the library, and returns its own name and version.
   *
   * @throws IOException if it is missing or too old. The message says what to install.
   */
  String version() throws IOException;

  /**
   * Opens one endpoint on each rail.
   *
   * @param loopbackOnly whether every peer is on this host's network stack
   */
  List<FabricEndpoint> open(Use use, Variables variables, boolean loopbackOnly) throws IOException;

  /** Returns the library of a name. */
  static FabricLibrary named(String name) throws IOException {
    for (FabricLibrary library :
        ServiceLoader.load(FabricLibrary.class, FabricLibrary.class.getClassLoader())) {
      if (library.name().equals(name)) {
        return library;
      }
    }
    throw new IOException("add dev.tutti:tutti-%s to the class path".formatted(name));
  }
}
