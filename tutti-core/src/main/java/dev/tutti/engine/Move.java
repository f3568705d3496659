package dev.tutti.engine;

import dev.tutti.transport.Channel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The least piece of a short call: one copy or combination of a whole block. A plan's moves send
 * what its instructions would, in the same order, so its peers may be running either.
 *
 * @param channel the way to {@code peer}, if a message is sent or received
 */
record Move(
    Kind kind,
    Area from,
    int fromBlock,
    Area to,
    int toBlock,
    int peer,
    @Nullable Channel channel) {
  enum Kind {
    SEND,
    RECEIVE,
    COPY,
    /** Combines {@code from} with a message. */
    MERGE,
    /** Combines {@code from} with the second block of staging. */
    COMBINE
  }

  enum Area {
    IN,
    OUT,
    STAGING
  }

  private record Place(Area area, int block) {
    /** A record's own {@code equals} takes milliseconds to link. */
    boolean is(Place other) {
      return area == other.area && block == other.block;
    }
  }

  private static final Place SUM = new Place(Area.STAGING, 0);
  private static final Place TERM = new Place(Area.STAGING, 1);

  /** Returns the moves of some instructions, or null if they use scratch or packed messages. */
  static Move @Nullable [] of(Instruction[] instructions, Call call) {
    List<Move> moves = new ArrayList<>();
    for (Instruction step : instructions) {
      if (Arrays.stream(step.ports).anyMatch(Move::isUnusual)) {
        return null;
      }
      Place result = produce(step, call, moves);
      for (Port target : step.targets) {
        if (target.channel != null) {
          moves.add(message(Kind.SEND, result, result, target));
        } else if (!placeOf(target, call).is(result)) {
          moves.add(local(Kind.COPY, result, placeOf(target, call)));
        }
      }
    }
    return moves.toArray(new Move[0]);
  }

  private static boolean isUnusual(Port port) {
    return port.route == Port.Route.SCRATCH || port.pieces > 1;
  }

  /** Adds the moves that make a step's result, and returns where they leave it. */
  private static Place produce(Instruction step, Call call, List<Move> moves) {
    List<Place> own = blocks(step.sources, call);
    List<Port> messages = Arrays.stream(step.sources).filter(port -> port.channel != null).toList();
    Place target = blocks(step.targets, call).stream().findFirst().orElse(null);
    if (messages.isEmpty() && own.size() == 1) {
      return own.getFirst();
    }
    if (target != null && messages.size() == 1 && own.size() <= 1) {
      // Built-in operators commute exactly, so the order of two does not matter.
      moves.add(
          own.isEmpty()
              ? message(Kind.RECEIVE, target, target, messages.getFirst())
              : message(Kind.MERGE, own.getFirst(), target, messages.getFirst()));
      return target;
    }
    for (int index = 0; index < step.sources.length; index++) {
      Port source = step.sources[index];
      if (source.channel != null) {
        moves.add(message(index == 0 ? Kind.RECEIVE : Kind.MERGE, SUM, SUM, source));
      } else if (index == 0) {
        moves.add(local(Kind.COPY, placeOf(source, call), SUM));
      } else {
        moves.add(local(Kind.COPY, placeOf(source, call), TERM));
        moves.add(local(Kind.COMBINE, SUM, SUM));
      }
    }
    return SUM;
  }

  private static List<Place> blocks(Port[] ports, Call call) {
    return Arrays.stream(ports)
        .filter(port -> port.channel == null)
        .map(port -> placeOf(port, call))
        .toList();
  }

  @SuppressWarnings("ReferenceEquality") // Ports are bound to the call's own two buffers.
  private static Place placeOf(Port block, Call call) {
    return new Place(block.buffer == call.in ? Area.IN : Area.OUT, block.index);
  }

  private static Move message(Kind kind, Place from, Place to, Port port) {
    return new Move(kind, from.area, from.block, to.area, to.block, port.index, port.channel);
  }

  private static Move local(Kind kind, Place from, Place to) {
    return new Move(kind, from.area, from.block, to.area, to.block, -1, null);
  }
}
