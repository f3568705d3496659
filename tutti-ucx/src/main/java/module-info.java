/** The transport over UCX, which Tutti finds as a service. It has no API. */
module dev.tutti.ucx {
  requires dev.tutti;
  requires static org.jspecify;

  provides dev.tutti.fabric.FabricLibrary with
      dev.tutti.ucx.UcxLibrary;
}
