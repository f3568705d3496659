/** The transport over libfabric, which Tutti finds as a service. It has no API. */
module dev.tutti.ofi {
  requires dev.tutti;
  requires static org.jspecify;

  provides dev.tutti.fabric.FabricLibrary with
      dev.tutti.ofi.OfiLibrary;
}
