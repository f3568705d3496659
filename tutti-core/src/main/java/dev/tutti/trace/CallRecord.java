package dev.tutti.trace;

import static dev.tutti.trace.TraceFormat.LONG;

import java.lang.foreign.MemorySegment;

/**
 * One call as a file holds it. It is filled in again and again, so that neither writing nor reading
 * allocates.
 *
 * <pre>
 *   | start 8 | end 8 | sequence 8 | bytes 8 | peer 3 | name 1 | flags 1 | algorithm 1 | check 2 |
 *   flags, from the lowest bit: | form 2 | transports 2 | outcome 4 |
 * </pre>
 */
public final class CallRecord {
  public static final int BYTES = 40;

  public static final int NO_PEER = -1;

  // The bits of transports.
  public static final int SHARED_MEMORY = 1;
  public static final int NETWORK = 2;

  static final int MAX_ALGORITHM = 0xff;

  private static final CallName[] NAMES = CallName.values();
  private static final Form[] FORMS = Form.values();
  private static final Outcome[] OUTCOMES = Outcome.values();
  private static final int CHECK_SHIFT = 48;
  private static final long DETAILS = (1L << CHECK_SHIFT) - 1;

  /** By the rank's {@link System#nanoTime}. An unfinished call ends where it starts. */
  public long startNanos;

  public long endNanos;

  /** Counts a group's collectives from 1, and apart from them its messages. Otherwise 0. */
  public long sequence;

  public long bytes;

  /** The root, or the other end of a message, as a rank in the group. */
  public int peer;

  public int transports;

  /** The number of an algorithm that the file names, or 0. */
  public int algorithm;

  // Ordinals, since storing a reference would cost the collector's write barrier.
  private int name;
  private int form;
  private int outcome;

  public CallName name() {
    return NAMES[name];
  }

  public Form form() {
    return FORMS[form];
  }

  public Outcome outcome() {
    return OUTCOMES[outcome];
  }

  public long nanos() {
    return endNanos - startNanos;
  }

  void set(CallName newName, Form newForm) {
    name = newName.ordinal();
    form = newForm.ordinal();
  }

  void set(Outcome newOutcome) {
    outcome = newOutcome.ordinal();
  }

  void write(MemorySegment to, long at) {
    long flags = form | transports << 2 | outcome << 4;
    long details = (peer & 0xff_ffff) | (long) name << 24 | flags << 32 | (long) algorithm << 40;
    to.set(LONG, at, startNanos);
    to.set(LONG, at + 8, endNanos);
    to.set(LONG, at + 16, sequence);
    to.set(LONG, at + 24, bytes);
    to.set(LONG, at + 32, details | check(details));
  }

  /** Becomes the record at an offset, and returns whether that is undamaged. */
  public boolean read(MemorySegment from, long at) {
    startNanos = from.get(LONG, at);
    endNanos = from.get(LONG, at + 8);
    sequence = from.get(LONG, at + 16);
    bytes = from.get(LONG, at + 24);
    long last = from.get(LONG, at + 32);
    peer = (int) last << 8 >> 8;
    name = (int) (last >> 24) & 0xff;
    form = (int) (last >> 32) & 3;
    transports = (int) (last >> 34) & 3;
    outcome = (int) (last >> 36) & 0xf;
    algorithm = (int) (last >> 40) & MAX_ALGORITHM;
    return (last & ~DETAILS) == check(last & DETAILS)
        && name < NAMES.length
        && form < FORMS.length
        && outcome < OUTCOMES.length
        && nanos() >= 0;
  }

  /** Odd factors, so that each word counts, and a constant, so that zeros do not pass. */
  private long check(long details) {
    long sum = startNanos + 3 * endNanos + 5 * sequence + 9 * bytes + 17 * details + 1;
    return (sum * 0x9e3779b97f4a7c15L) & ~DETAILS;
  }
}
