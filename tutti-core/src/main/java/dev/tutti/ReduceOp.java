package dev.tutti;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines the ranks' values.
 *
 * <p>Integers wrap. {@code FLOAT16} and {@code BFLOAT16} accumulate in {@code float} and round
 * once. Every rank gets the same bits.
 */
public final class ReduceOp {
  /** The largest item of a user-defined operator. */
  public static final int MAX_ITEM_BYTES = 1024;

  public static final ReduceOp SUM = new ReduceOp("SUM", 0);
  public static final ReduceOp PRODUCT = new ReduceOp("PRODUCT", 1);

  /** As {@link Math#min}: NaN wins, and -0.0 is below 0.0. */
  public static final ReduceOp MIN = new ReduceOp("MIN", 2);

  /** As {@link Math#max}: NaN wins, and 0.0 is above -0.0. */
  public static final ReduceOp MAX = new ReduceOp("MAX", 3);

  /** The sum divided by the number of ranks that contributed. Floating-point types only. */
  public static final ReduceOp AVERAGE = new ReduceOp("AVERAGE", 4);

  /** Integer types only. */
  public static final ReduceOp BIT_AND = new ReduceOp("BIT_AND", 5);

  /** Integer types only. */
  public static final ReduceOp BIT_OR = new ReduceOp("BIT_OR", 6);

  /** Integer types only. */
  public static final ReduceOp BIT_XOR = new ReduceOp("BIT_XOR", 7);

  /** The operators above, each at the index of its {@link #id}. */
  public static final List<ReduceOp> BUILT_IN =
      List.of(SUM, PRODUCT, MIN, MAX, AVERAGE, BIT_AND, BIT_OR, BIT_XOR);

  /** The arithmetic of a user-defined operator. It must be associative and free of side effects. */
  @FunctionalInterface
  public interface Combiner {
    /**
     * Replaces each of the first {@code items} items of {@code left} with its combination with the
     * same item of {@code right}. Unless the operator commutes, {@code left} comes from lower
     * ranks. The segments are aligned for any element, may be longer than the items, and must not
     * be kept.
     */
    void combine(MemorySegment left, MemorySegment right, int items);
  }

  private final String name;
  private final int id;
  private final int itemWidth;
  private final boolean commutes;
  private final @Nullable Combiner combiner;

  private ReduceOp(String name, int id) {
    this(name, id, 1, true, null);
  }

  private ReduceOp(
      String name, int id, int itemWidth, boolean commutes, @Nullable Combiner combiner) {
    this.name = name;
    this.id = id;
    this.itemWidth = itemWidth;
    this.commutes = commutes;
    this.combiner = combiner;
  }

  /**
   * Defines an operator.
   *
   * @param name what the ranks compare to see that they use the same operator
   * @param itemWidth the number of elements that the operator treats as one value
   * @param commutes whether values may be combined out of rank order
   */
  public static ReduceOp of(String name, int itemWidth, boolean commutes, Combiner combiner) {
    if (itemWidth < 1 || itemWidth > MAX_ITEM_BYTES) {
      throw new IllegalArgumentException(
          "itemWidth is %d, but an item takes 1 element to %d bytes"
              .formatted(itemWidth, MAX_ITEM_BYTES));
    }
    CRC32C digest = new CRC32C();
    digest.update((name + '/' + itemWidth + '/' + commutes).getBytes(UTF_8));
    int id = (int) digest.getValue() | Integer.MIN_VALUE;
    return new ReduceOp(name, id, itemWidth, commutes, requireNonNull(combiner, "combiner"));
  }

  public String name() {
    return name;
  }

  /** Returns what ranks compare: an index in {@link #BUILT_IN}, or a negative hash for a user's. */
  public int id() {
    return id;
  }

  /** Returns the number of elements that are combined as one value and never split. */
  public int itemWidth() {
    return itemWidth;
  }

  public boolean commutes() {
    return commutes;
  }

  /** Returns the arithmetic of a user-defined operator, or null for a built-in one. */
  public @Nullable Combiner combiner() {
    return combiner;
  }

  /** Returns whether this operator is defined for a type. */
  public boolean supports(DataType type) {
    if (combiner != null) {
      return itemWidth * type.bytes() <= MAX_ITEM_BYTES;
    }
    return id < AVERAGE.id || type.isFloatingPoint() == (id == AVERAGE.id);
  }

  @Override
  public String toString() {
    return name;
  }
}
