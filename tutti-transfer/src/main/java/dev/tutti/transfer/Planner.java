package dev.tutti.transfer;

import dev.tutti.device.Allocation;
import dev.tutti.transfer.TransferException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks two lists of blocks against each other, and finds the route between them. */
final class Planner {
  private Planner() {}

  static Run.Plan plan(Node node, boolean writes, BlockList local, BlockList remote) {
    requireMatch(local, remote);
    List<Region> near = local.distinctRegions();
    List<Region> far = remote.distinctRegions();
    List<Region> all = new ArrayList<>(near);
    all.addAll(far);
    refuse(
        all, region -> !region.node.equals(node), () -> "belongs with another agent than " + node);
    refuse(
        near,
        region -> region instanceof PeerRegion || isFile(region),
        () -> "must be in the second list: the first is this agent's memory");
    refuse(writes ? far : near, region -> region.listing.readOnly(), () -> "is read-only");
    Region first = far.getFirst();
    refuse(
        far,
        region -> !Objects.equals(linkOf(region), linkOf(first)) || isFile(region) != isFile(first),
        () -> "cannot share a list with " + first);

    Link link = linkOf(first);
    Route route;
    synchronized (node.monitor) {
      node.requireOpen();
      if (link != null) {
        link.requireOpen();
      }
      all.forEach(Region::requireUsable);
      route =
          link == null
              ? withinAgent(node, all, isFile(first))
              : link.routes().open(writes, as(LocalRegion.class, near), as(PeerRegion.class, far));
    }
    return new Run.Plan(writes, Pieces.of(local, remote, route.maxPieceBytes()), all, link, route);
  }

  private static <R extends Region> List<R> as(Class<R> kind, List<Region> regions) {
    List<R> all = new ArrayList<>(regions.size());
    regions.forEach(region -> all.add(kind.cast(region)));
    return all;
  }

  private static void requireMatch(BlockList local, BlockList remote) {
    if (local.size() != remote.size() || local.size() == 0) {
      throw new IllegalArgumentException(
          "the lists need the same number of blocks, above zero, but have %d and %d"
              .formatted(local.size(), remote.size()));
    }
    int index = local.mismatch(remote);
    if (index >= 0) {
      throw new IllegalArgumentException(
          "block %d has %d bytes in the first list, but %d in the second"
              .formatted(index, local.bytes(index), remote.bytes(index)));
    }
  }

  private static void refuse(List<Region> regions, Predicate<Region> wrong, Supplier<String> why) {
    for (Region region : regions) {
      if (wrong.test(region)) {
        throw new IllegalArgumentException(region + " " + why.get());
      }
    }
  }

  private static Route withinAgent(Node node, List<Region> regions, boolean withFiles) {
    for (Region region : regions) {
      if (region.listing.medium() == Listing.Medium.DEVICE) {
        throw node.failure(
            Reason.UNSUPPORTED,
            region + " is a bare device address, which only ofi and ucx can move; register a Span");
      }
    }
    List<Allocation> spans = LocalRegion.spansOf(as(LocalRegion.class, regions));
    if (spans.isEmpty()) {
      return withFiles ? new FileRoute(node) : new CopyRoute(node, "local");
    }
    Route route =
        withFiles
            ? new StagedRoute(node, new FileRoute(node), spans.getFirst().device())
            : new DeviceCopyRoute(node);
    return new OrderedRoute(node, node.lane, route, spans);
  }

  private static boolean isFile(Region region) {
    return region.listing.medium() == Listing.Medium.FILE;
  }

  private static @Nullable Link linkOf(Region region) {
    return region instanceof PeerRegion theirs ? theirs.link : null;
  }
}
