package dev.tutti.engine;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A list whose links are in its elements, so that it allocates nothing. An element is in one. */
final class Chain<T extends Chain.Link<T>> {
  /** What a chain's elements extend. */
  abstract static class Link<T extends Link<T>> {
    @Nullable T previous;
    @Nullable T next;
  }

  private @Nullable T first;
  private @Nullable T last;

  @Nullable T first() {
    return first;
  }

  boolean isEmpty() {
    return first == null;
  }

  void add(T element) {
    element.previous = last;
    if (last == null) {
      first = element;
    } else {
      last.next = element;
    }
    last = element;
  }

  void remove(T element) {
    if (element.previous == null) {
      first = element.next;
    } else {
      element.previous.next = element.next;
    }
    if (element.next == null) {
      last = element.previous;
    } else {
      element.next.previous = element.previous;
    }
    element.previous = null;
    element.next = null;
  }

  /** Removes every element, and hands each to an action. */
  void drain(Consumer<T> action) {
    for (T element = first; element != null; element = first) {
      remove(element);
      action.accept(element);
    }
  }
}
