package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.Span;
import dev.tutti.device.Backend;
import dev.tutti.device.Device;
import dev.tutti.device.DeviceSettings;
import dev.tutti.schedule.Shape;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Whether a group's collectives on device memory go to a {@link Backend} or are staged. The ranks
 * settle that once, in the first such call, by all judging the same facts.
 */
final class DevicePath {
  /** Each rank's facts: its back end's version or 0, and the two halves of its device's name. */
  private static final int FACTS = 3;

  private enum Stage {
    ASK,
    JUDGE,
    JOIN,
    AWAIT_BACKEND,
    SETTLED
  }

  private final Device device;
  private final HostRounds rounds;
  private final DeviceSettings settings;
  private final int rank;
  private final long[] facts;
  private final byte[] invitation = new byte[Backend.INVITATION_BYTES];

  private Stage stage = Stage.ASK;
  private @Nullable Backend backend;
  private String whyNone = "";
  private volatile @Nullable String description;

  DevicePath(Device device, HostRounds rounds, Wiring wiring) {
    this.device = device;
    this.rounds = rounds;
    settings = wiring.deviceSettings();
    rank = wiring.rank();
    facts = new long[FACTS * wiring.ranks()];
  }

  /** Goes on settling, as part of a call, and returns whether that is done. */
  boolean settle(Call call, DeviceCalls calls) {
    while (stage != Stage.SETTLED && rounds.advance()) {
      Backend own = backend;
      if (stage == Stage.ASK) {
        ask(call);
      } else if (own == null || stage == Stage.JUDGE) {
        judge(call);
      } else if (stage == Stage.JOIN) {
        own.join(invitation, rank, facts.length / FACTS);
        stage = Stage.AWAIT_BACKEND;
      } else if (calls.isIdle(own)) {
        description = own.toString();
        stage = Stage.SETTLED;
      } else {
        return false;
      }
    }
    return stage == Stage.SETTLED;
  }

  private void ask(Call call) {
    try {
      backend = device.backend(settings.variables());
    } catch (IOException unavailable) {
      whyNone = " " + unavailable.getMessage();
    }
    UUID name = device.identity();
    long[] own = {
      backend == null ? 0 : backend.version(),
      name.getMostSignificantBits(),
      name.getLeastSignificantBits()
    };
    rounds.start(call, Collective.ALL_GATHER, Span.of(own), Span.of(facts));
    stage = Stage.JUDGE;
  }

  private void judge(Call call) {
    Map<UUID, Integer> owners = new HashMap<>();
    for (int peer = 0; peer < facts.length / FACTS; peer++) {
      int at = FACTS * peer;
      Integer sharer = owners.putIfAbsent(new UUID(facts[at + 1], facts[at + 2]), peer);
      if (facts[at] == 0) {
        stageAll(peer, "rank %d has no NCCL.%s".formatted(peer, peer == rank ? whyNone : ""));
      } else if (facts[at] != facts[0]) {
        stageAll(peer, "ranks 0 and %d have different versions of NCCL.".formatted(peer));
      } else if (sharer != null) {
        stageAll(peer, "ranks %d and %d share a GPU.".formatted(sharer, peer));
      }
      if (stage == Stage.SETTLED) {
        return;
      }
    }
    Span shared = Span.of(invitation);
    if (rank == 0 && backend != null) {
      System.arraycopy(backend.invite(), 0, invitation, 0, invitation.length);
    }
    rounds.start(call, Collective.BROADCAST, shared, shared);
    stage = Stage.JOIN;
  }

  /** The rank that is the cause knows most about it, so that one tells the user. */
  private void stageAll(int cause, String reason) {
    backend = null;
    description = "staged through host memory: " + reason;
    stage = Stage.SETTLED;
    if (cause == rank) {
      System.getLogger("dev.tutti")
          .log(System.Logger.Level.INFO, "Calls on device memory are " + description);
    }
  }

  /** Returns what runs a call once this is settled, or null if it must be staged. */
  @Nullable Backend backendFor(Call call) {
    boolean needsOwnOrder =
        settings.reproducible()
            && Shape.of(call.collective).reduces()
            && call.type.isFloatingPoint();
    return backend != null
            && !needsOwnOrder
            && backend.supports(call.collective, call.type, call.op)
        ? backend
        : null;
  }

  @Nullable Backend backend() {
    return backend;
  }

  /** Any thread may ask. It is null until this is settled. */
  @Nullable String description() {
    return description;
  }
}
