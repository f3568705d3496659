package dev.tutti.simulation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** All that a seed settles before the run starts. */
final class Scenario {
  static final long TIMEOUT_NANOS = 3 * Scheduler.SECOND;

  /** What kind of native memory the calls use. Blocks are long enough to lend in all but one. */
  enum Memory {
    COPIED,
    PULLED,
    MAPPED
  }

  final Memory memory;
  final int ranks;
  final int[] hosts;
  final List<Step> program = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();
  final boolean shrinks;

  final int slots;
  final int slotBytes;
  final int socketBytes;
  final long latencyNanos;
  final long algorithmSeed;

  final boolean crowded;
  final boolean futex;

  /** Whether sleeps have no time limit, which turns a lost wake-up into a hang. */
  final boolean onlyRingsWake;

  /** A thread is preempted at one in this many accesses to shared memory. */
  final int preemptionOdds;

  final long yieldNanos;

  /** What the clock reads at the start, which may be just before it wraps round. */
  final long epochNanos;

  Scenario(SplittableRandom random) {
    int draw = random.nextInt(64);
    memory = draw == 0 ? Memory.MAPPED : draw < 4 ? Memory.PULLED : Memory.COPIED;
    boolean lends = memory != Memory.COPIED;
    ranks = random.nextInt(2, lends ? 4 : random.nextInt(16) == 0 ? 10 : 6);
    int hostCount = lends || random.nextBoolean() ? 1 : random.nextInt(2, ranks + 1);
    hosts = random.ints(ranks, 0, hostCount).toArray();

    slots = random.nextInt(5, 10);
    slotBytes = lends ? 2048 : 64 << random.nextInt(5);
    socketBytes = 1024 << random.nextInt(7);
    latencyNanos = Scheduler.anyScale(random, Scheduler.MILLISECOND);
    algorithmSeed = random.nextLong();

    for (int left = random.nextInt(1, lends ? 4 : 8); left > 0; left--) {
      program.add(
          random.nextInt(4) == 0
              ? Messages.any(random, ranks, program.size(), () -> count(random))
              : CollectiveCall.any(random, count(random)));
      if (program.getLast() instanceof CollectiveCall && random.nextInt(4) == 0) {
        program.add(program.getLast()); // A short call takes another path the second time.
      }
    }
    shrinks = random.nextBoolean();
    for (int left = pick(random, 0, 1, 1, 2); left > 0; left--) {
      faults.add(Fault.any(random, ranks, shrinks && !faults.isEmpty() && random.nextBoolean()));
    }

    crowded = random.nextInt(64) > 0;
    futex = random.nextInt(16) > 0;
    onlyRingsWake = faults.isEmpty() && random.nextBoolean();
    preemptionOdds = 4 << random.nextInt(6);
    yieldNanos = Scheduler.anyScale(random, 200 * Scheduler.MICROSECOND);
    epochNanos = random.nextBoolean() ? random.nextLong() : Long.MAX_VALUE - Scheduler.SECOND;
  }

  /** Returns a number of 8-byte elements: none, a few, many slots' worth, or enough to lend. */
  private int count(SplittableRandom random) {
    if (memory != Memory.COPIED) {
      return random.nextInt(2050, 2200);
    }
    return random.nextInt(12) == 0 ? 0 : (int) Scheduler.anyScale(random, Math.min(slotBytes, 256));
  }

  @SafeVarargs
  static <T> T pick(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  boolean hasMessages() {
    return program.stream().anyMatch(Messages.class::isInstance);
  }

  @Override
  public String toString() {
    return "Hosts %s, %d slots of %d bytes, %s memory, futex %b, only rings wake %b\nProgram %s\nFaults %s"
        .formatted(
            Arrays.toString(hosts),
            slots,
            slotBytes,
            memory,
            futex,
            onlyRingsWake,
            program,
            faults);
  }
}
