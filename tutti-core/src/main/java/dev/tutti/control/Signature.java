package dev.tutti.control;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.schedule.Shape;
import java.util.StringJoiner;

/**
 * What the ranks must agree on in a call, apart from its count, packed in a long.
 *
 * <pre>
 *   | operator id 32 | root 20 | on a device 1 | purpose 2 | type 4 | collective 5 |
 * </pre>
 */
public final class Signature {

  /** As a count: the ranks' counts may differ. */
  public static final long OWN_COUNTS = -1;

  /** The method on whose behalf a collective runs. */
  public enum Purpose {
    ITSELF,
    /** It exchanges the sizes of byte payloads. */
    PAYLOAD,
    SPLIT,
    /** It had a bad argument, and only keeps its place in the order. */
    REJECTED
  }

  private static final int TYPE_SHIFT = 5;
  private static final int PURPOSE_SHIFT = 9;
  private static final int DEVICE_SHIFT = 11;
  private static final int ROOT_SHIFT = 12;

  /** The bit of a call on device memory. */
  public static final long ON_DEVICE = 1L << DEVICE_SHIFT;

  private Signature() {}

  public static long of(
      Purpose purpose, Collective collective, DataType type, int root, int operatorId) {
    return ((long) operatorId << Integer.SIZE)
        | ((long) root << ROOT_SHIFT)
        | (purpose.ordinal() << PURPOSE_SHIFT)
        | (type.ordinal() << TYPE_SHIFT)
        | collective.ordinal();
  }

  static boolean hasUserOperator(long signature) {
    return signature < 0;
  }

  /** Returns whether each rank's result depends on a message from every other. */
  static boolean hearsEveryone(long signature, long count) {
    if (field(signature, PURPOSE_SHIFT, DEVICE_SHIFT) == Purpose.REJECTED.ordinal()) {
      return false;
    }
    return switch (Collective.values()[field(signature, 0, TYPE_SHIFT)]) {
      case BARRIER -> true;
      case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, ALL_TO_ALL_V -> count != 0;
      default -> false;
    };
  }

  /** Spells a call out, as in {@code reduce(FLOAT32[8], SUM, root 0)}. */
  static String describe(long signature, long count, String userOperator) {
    Collective collective = Collective.values()[field(signature, 0, TYPE_SHIFT)];
    Shape shape = Shape.of(collective);
    Purpose purpose = Purpose.values()[field(signature, PURPOSE_SHIFT, DEVICE_SHIFT)];
    if (purpose == Purpose.REJECTED) {
      return collective.methodName() + " with a bad argument";
    }
    if (purpose == Purpose.SPLIT) {
      return "split";
    }
    String method = collective.methodName() + (purpose == Purpose.PAYLOAD ? "Bytes" : "");
    StringJoiner call = new StringJoiner(", ", method + "(", ")");
    if (purpose == Purpose.ITSELF && collective != Collective.BARRIER) {
      DataType type = DataType.values()[field(signature, TYPE_SHIFT, PURPOSE_SHIFT)];
      String each = shape.perRank() && !shape.variable() ? " a rank" : "";
      call.add(count == OWN_COUNTS ? type.name() : type + "[" + count + "]" + each);
    }
    if (shape.reduces()) {
      int id = (int) (signature >> Integer.SIZE);
      call.add(id < 0 ? '"' + userOperator + '"' : ReduceOp.BUILT_IN.get(id).name());
    }
    if (shape.root() != Shape.Root.NONE) {
      call.add("root " + field(signature, ROOT_SHIFT, Integer.SIZE));
    }
    return call + ((signature & ON_DEVICE) == 0 ? "" : " on device memory");
  }

  private static int field(long signature, int fromBit, int toBit) {
    return (int) ((signature & ((1L << toBit) - 1)) >>> fromBit);
  }
}
