package dev.tutti.training;

import dev.tutti.Span;
import dev.tutti.composite.Spans;
import dev.tutti.os.Confinement;
import org.jspecify.annotations.Nullable;

/** One parameter's place in its bucket, and what has been given for it in this step. */
final class Gradient {

  final int parameter;
  final Bucket bucket;
  final String label;

  private final Span values;
  private final long offset;
  private @Nullable Span view;
  private boolean ready;
  private boolean accumulated;

  /** The caller's memory, where it gave any. */
  private @Nullable Span given;

  private boolean packed;

  Gradient(int parameter, Tensor tensor, Bucket bucket, long offset) {
    this.parameter = parameter;
    this.bucket = bucket;
    this.offset = offset;
    values = tensor.values();
    label = "the gradient of " + tensor.name();
  }

  Span view() {
    if (view == null) {
      view = bucket.memory().slice(offset, values.count());
    }
    return view;
  }

  boolean isReady() {
    return ready;
  }

  boolean isAccumulated() {
    return accumulated;
  }

  @Nullable Span given() {
    return given;
  }

  void accumulate(Span term) {
    boolean onDevice = term != null && term.device() != null;
    checkFits(
        onDevice ? Spans.checkWritableAnywhere(term, label) : Spans.checkReadable(term, label));
    if (isView(term)) {
      throw new IllegalArgumentException(
          label + " is the view that holds the sum; add to it there");
    }
    pack(term);
    Memory.settle(view()); // The caller may now reuse the term.
    accumulated = true;
  }

  /** Takes the gradient from the caller's memory, which later gets the average. */
  void take(Span gradient) {
    checkFits(Spans.checkWritableAnywhere(gradient, label));
    if (isView(gradient)) {
      return;
    }
    given = gradient;
    packed = bucket.members.size() > 1 || isConfined(gradient);
    if (packed) {
      pack(gradient);
      return;
    }
    if (accumulated) {
      Elementwise.add(view(), gradient);
    }
    bucket.borrow(gradient);
  }

  private static boolean isConfined(Span span) {
    return span.device() == null && Confinement.isConfined(span.segment());
  }

  /** Gives nothing beyond what was accumulated. */
  void takeNothing() {
    if (!accumulated) {
      Memory.zero(view());
    }
  }

  void markReady() {
    ready = true;
    bucket.countReady();
  }

  void deliver() {
    if (given != null && packed) {
      Memory.copy(view(), given);
    }
    given = null;
    ready = false;
    accumulated = false;
  }

  private void pack(Span term) {
    if (accumulated) {
      Elementwise.add(term, view());
    } else {
      Memory.copy(term, view());
    }
  }

  private boolean isView(Span span) {
    return view != null && span.segment().equals(view.segment());
  }

  private void checkFits(Span span) {
    if (span.type() != values.type() || span.count() != values.count()) {
      throw new IllegalArgumentException(label + " is " + span + ", but must be " + values);
    }
    if (!Memory.areTogether(span, values)) {
      throw new IllegalArgumentException(
          "%s is %s, but its parameter is %s"
              .formatted(label, Memory.place(span), Memory.place(values)));
    }
  }
}
