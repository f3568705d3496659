package dev.tutti.simulation;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.memory.SharedHeap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;

/** One rank's process: its threads, its memory, and the faults that strike it from outside. */
final class Machine {
  final World world;
  final Scheduler scheduler;
  final int jobRank;
  final int host;
  final SharedHeap heap;
  final Node node;

  /** Its part in the group that its program is using. */
  Member member;

  private final Arena buffers;
  private final List<Armed> armed = new ArrayList<>();
  private final List<Span> spans = new ArrayList<>();
  private Task main;
  private long steps;
  private long stoppedUntilNanos;
  private boolean dead;
  private boolean exited;

  private record Armed(Fault fault, long atStep) {}

  Machine(World world, int jobRank) {
    this.world = world;
    this.jobRank = jobRank;
    scheduler = world.scheduler;
    host = world.scenario.hosts[jobRank];
    heap = world.scenario.memory == Scenario.Memory.MAPPED ? SharedHeap.create() : SharedHeap.NONE;
    buffers = heap.name().isEmpty() ? world.arena : heap.newArena();
    node = new Node(this);
  }

  void start(Member first) {
    member = first;
    arm(false);
    main =
        spawn(
            () -> {
              new Program(this).run();
              node.close();
              world.note(this, "exits");
              exited = true;
            });
  }

  Task spawn(Runnable body) {
    world.tasks.add(new Task(this, body));
    return world.tasks.getLast();
  }

  /** Starts the count towards its faults: those for the shrink, or the others. */
  void arm(boolean inShrink) {
    for (Fault fault : world.scenario.faults) {
      if (fault.victim() == jobRank && fault.inShrink() == inShrink && !fault.isMistake()) {
        armed.add(new Armed(fault, steps + fault.after()));
      }
    }
  }

  /** Counts an access to shared memory, before which a fault may strike or another thread run. */
  void step(Task task) {
    steps++;
    for (int index = 0; index < armed.size(); index++) {
      if (armed.get(index).atStep() == steps) {
        strike(armed.get(index).fault());
      }
    }
    if (stoppedNanos() > 0 || scheduler.random.nextInt(world.scenario.preemptionOdds) == 0) {
      long most = scheduler.random.nextInt(32) == 0 ? Scheduler.MILLISECOND : Scheduler.MICROSECOND;
      task.pass(Scheduler.anyScale(scheduler.random, 2 * most));
    }
  }

  private void strike(Fault fault) {
    if (hasEnded()) {
      return;
    }
    world.judge.struck(member, fault);
    switch (fault.kind()) {
      case DEATH -> {
        dead = true;
        stoppedUntilNanos = Scheduler.NEVER;
        node.hangUp();
      }
      case PAUSE ->
          stoppedUntilNanos = Math.max(stoppedUntilNanos, scheduler.now() + fault.nanos());
      case PARTITION -> world.cutOff(host, fault.nanos());
      case INTERRUPT -> main.interrupt();
      case ABORT -> {
        Member aborted = member;
        spawn(() -> aborted.abort(new CancellationException("abort() was called")));
      }
      case EARLY_CLOSE, WRONG_CALL -> throw new AssertionError("only its program makes " + fault);
    }
  }

  /** Returns a span of some values, on the heap or off it. */
  Span span(long[] values, DataType type) {
    boolean onHeap =
        scheduler.random.nextInt(world.scenario.memory == Scenario.Memory.COPIED ? 2 : 8) == 0;
    MemorySegment memory =
        onHeap
            ? MemorySegment.ofArray(values)
            : buffers.allocateFrom(ValueLayout.JAVA_LONG, values);
    spans.add(Span.of(memory, type));
    return spans.getLast();
  }

  /** Returns the spans made since the last call. */
  List<Span> takeSpans() {
    List<Span> taken = List.copyOf(spans);
    spans.clear();
    return taken;
  }

  void releaseHeap() {
    if (!heap.name().isEmpty()) {
      buffers.close();
      heap.release();
    }
  }

  /** Returns for how much longer none of its threads runs. */
  long stoppedNanos() {
    return stoppedUntilNanos - scheduler.now();
  }

  boolean isDead() {
    return dead;
  }

  boolean hasExited() {
    return exited;
  }

  boolean hasEnded() {
    return dead || exited;
  }

  boolean runs() {
    return !hasEnded();
  }

  @Override
  public String toString() {
    return "process " + jobRank;
  }
}
