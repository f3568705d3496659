package dev.tutti.transfer;

/** Has devices copy between memory that is mapped in this process, with no staging of Tutti's. */
final class DeviceCopyRoute extends DirectRoute {
  private final Devices devices;

  DeviceCopyRoute(Node node) {
    super(node);
    devices = node.devices;
  }

  @Override
  public String name() {
    return "local";
  }

  @Override
  void move(Run run) {
    for (int first = 0; first < run.pieces.count() && !run.isStopped(); ) {
      Pieces slice = run.pieces.slice(first, Devices.SLICE_BYTES);
      first += slice.count();
      devices.copy(
          run.writes ? slice.near() : slice.far(), run.writes ? slice.far() : slice.near());
    }
  }
}
