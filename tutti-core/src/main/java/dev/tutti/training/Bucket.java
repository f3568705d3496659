package dev.tutti.training;

import dev.tutti.DataType;
import dev.tutti.Span;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gradients of one type that are averaged together. Its parameters never change. */
public final class Bucket {
  private static final long LINE_BYTES = 64;

  final List<Gradient> members = new ArrayList<>();

  private final int index;
  private final DataType type;
  private final Arena arena;
  private final Map<DataType, Span> scratch = new EnumMap<>(DataType.class);
  private long count;

  /** Allocated on first use, which never comes if a lone member is always averaged in place. */
  private @Nullable Span memory;

  /** The caller's memory, in a step that averages a lone member where it lies. */
  private @Nullable Span lent;

  private int readyMembers;

  Bucket(int index, DataType type, Arena arena) {
    this.index = index;
    this.type = type;
    this.arena = arena;
  }

  /** Returns the bucket's number, from 0, which is the same on every rank. */
  public int index() {
    return index;
  }

  /** Returns the numbers of its parameters, in the order in which their gradients lie. */
  public List<Integer> parameters() {
    return members.stream().map(member -> member.parameter).toList();
  }

  /** Returns this step's gradients, packed. A hook replaces them with its result. */
  public Span gradients() {
    return lent != null ? lent : memory();
  }

  /**
   * Returns memory for a hook, with an element for each of the gradients'. It is zero at first, and
   * the same type gives the same memory in every step.
   */
  public Span scratch(DataType type) {
    return scratch.computeIfAbsent(type, this::allocate);
  }

  private Span allocate(DataType type) {
    return Span.of(arena.allocate(count * type.bytes(), LINE_BYTES), type);
  }

  Span memory() {
    if (memory == null) {
      memory = allocate(type);
    }
    return memory;
  }

  long bytes() {
    return count * type.bytes();
  }

  Gradient add(int parameter, Tensor tensor) {
    Gradient gradient = new Gradient(parameter, tensor, this, count);
    members.add(gradient);
    count += tensor.values().count();
    return gradient;
  }

  void borrow(Span gradients) {
    lent = gradients;
  }

  void countReady() {
    readyMembers++;
  }

  boolean isFull() {
    return readyMembers == members.size();
  }

  /** Hands the averages to the members, and starts afresh. */
  void deliver() {
    members.forEach(Gradient::deliver);
    lent = null;
    readyMembers = 0;
  }
}
