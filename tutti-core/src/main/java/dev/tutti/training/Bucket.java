package dev.tutti.training;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.training.BucketHook.Completion;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gradients of one type, in one kind of memory, that are averaged together. Its parameters never
 * change.
 */
public final class Bucket {
  final List<Gradient> members = new ArrayList<>();

  private final int index;

  /** A parameter, which has the type and lies in the memory that the gradients do. */
  private final Span model;

  private final Arena arena;
  private final Map<DataType, Span> scratch = new EnumMap<>(DataType.class);
  private long count;

  /** Allocated on first use, which never comes if a lone member is always averaged in place. */
  private @Nullable Span memory;

  /** The caller's memory, in a step that averages a lone member where it lies. */
  private @Nullable Span lent;

  /** The host's copy of gradients that lie on a device, for a hook that needs one. */
  private @Nullable Span mirror;

  private int readyMembers;

  Bucket(int index, Span model, Arena arena) {
    this.index = index;
    this.model = model;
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

  /**
   * Returns this step's gradients, packed. A hook replaces them with its result. They are in host
   * memory, unless the hook is {@link BucketHook.Anywhere}.
   */
  public Span gradients() {
    return mirror != null ? mirror : original();
  }

  Span original() {
    return lent != null ? lent : memory();
  }

  /**
   * Returns memory for a hook, of the kind that {@link #gradients} are in, with an element for each
   * of the gradients'. It is zero at first, and the same type gives the same memory in every step.
   */
  public Span scratch(DataType type) {
    return scratch.computeIfAbsent(
        type, _ -> Memory.allocateBeside(gradients(), type, count, arena));
  }

  /** Starts a hook, on a copy if the gradients are on a device that it cannot take. */
  Completion start(BucketHook hook, Communicator comm) {
    if (model.device() == null || hook instanceof BucketHook.Anywhere) {
      return hook.start(comm, this);
    }
    Span copy = mirror != null ? mirror : Memory.allocate(model.type(), count, arena);
    mirror = copy;
    Memory.copy(original(), copy);
    Completion rest = hook.start(comm, this);
    return () -> {
      rest.await();
      Memory.copy(copy, original());
    };
  }

  Span memory() {
    if (memory == null) {
      memory = Memory.allocateBeside(model, model.type(), count, arena);
    }
    return memory;
  }

  long bytes() {
    return count * model.type().bytes();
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

  /** Waits for the copies that a device has queued. */
  void settle() {
    if (memory != null) {
      Memory.settle(memory);
    }
  }
}
