import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PreparedCall;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;

/**
 * Times variants of each call against its plainest form, and prints the worst gaps first. The
 * script {@code sweep} starts it.
 */
public final class Sweep {
  private static final String USAGE =
      "Arguments: [types|memory|place|slices|forms|threads]... [seconds=N] [rows=N]"
          + " [memory=native|arena|array|segment] [sizes=BYTES,...] [collectives=NAME,...]";

  private static final double AIM_RATIO = 1.3;
  private static final double AIM_RATIO_OF_HALVES = 2;
  private static final double AIM_EXTRA_MICROS = 0.3;
  private static final int SECONDS = 30;
  private static final int FEWEST_PASSES = 4;

  /** What can be varied, with its baseline and its usual sizes. */
  private enum Topic {
    TYPES("float32 SUM", "65536,1048576"),
    MEMORY("native memory", "8,4096,65536,1048576"),
    PLACE("out of place", "8,4096,65536,1048576"),
    SLICES("an aligned, even span", "4096,65536,1048576"),
    FORMS("the blocking call", "8,4096"),
    THREADS("processes", "8,4096,65536,1048576");

    final String baseline;
    final String sizes;

    Topic(String baseline, String sizes) {
      this.baseline = baseline;
      this.sizes = sizes;
    }
  }

  private final Communicator comm;
  private final Topic topic;
  private final Map<String, String> options;
  private final List<Integer> sizes;
  private final Map<SweptCall.Memory, SweptCall.Buffers> buffers =
      new EnumMap<>(SweptCall.Memory.class);
  private final SweptCall.Buffers usual;
  private final List<Duel> duels = new ArrayList<>();

  private Sweep(
      Communicator comm, Topic topic, Map<String, String> options, Arena own, Arena shared) {
    this.comm = comm;
    this.topic = topic;
    this.options = options;
    sizes = list("sizes", topic.sizes).stream().map(Integer::valueOf).toList();
    int room = sizes.stream().max(Integer::compare).orElseThrow() + 16 * comm.size();
    for (SweptCall.Memory memory : SweptCall.Memory.values()) {
      buffers.put(memory, SweptCall.Buffers.of(memory, room, own, shared));
    }
    usual = buffers.get(constant(SweptCall.Memory.class, list("memory", "native").getFirst()));
  }

  public static void main(String[] args) {
    List<Topic> topics = new ArrayList<>();
    Map<String, String> options = new HashMap<>();
    for (String arg : args) {
      if (arg.matches("(seconds|rows|memory|sizes|collectives)=.+")) {
        options.put(arg.split("=")[0], arg.split("=")[1]);
      } else {
        topics.add(constant(Topic.class, arg));
      }
    }
    options.putIfAbsent("seconds", Integer.toString(SECONDS));
    try (Communicator comm = Tutti.connect()) {
      for (Topic topic : topics.isEmpty() ? List.of(Topic.TYPES) : topics) {
        try (Arena own = Arena.ofShared();
            Arena shared = comm.newArena()) {
          new Sweep(comm, topic, options, own, shared).run();
        }
      }
    }
  }

  private static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Arrays.stream(type.getEnumConstants())
        .filter(each -> each.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is unknown. " + USAGE));
  }

  private List<String> list(String option, String byDefault) {
    return List.of(options.getOrDefault(option, byDefault).split(","));
  }

  private void run() {
    switch (topic) {
      case TYPES -> forEachCall(this::addTypes);
      case MEMORY -> forEachCall(this::addMemories);
      case PLACE -> forEachCall(this::addInPlace);
      case SLICES -> forEachCall(this::addSlices);
      case FORMS -> forEachCall(this::addForms);
      case THREADS -> {
        try (ThreadRanks threads = new ThreadRanks(comm, this::stopwatchesOfThread)) {
          forEachCall((collective, bytes) -> addThreads(threads, collective, bytes));
          fightAndPrint();
        }
        return;
      }
    }
    fightAndPrint();
  }

  private void forEachCall(BiConsumer<Collective, Integer> action) {
    List<Collective> collectives =
        topic == Topic.TYPES || options.containsKey("collectives")
            ? list("collectives", "all_reduce").stream()
                .map(name -> constant(Collective.class, name))
                .toList()
            : List.of(Collective.values());
    for (Collective collective : collectives) {
      if (collective != Collective.BARRIER) {
        sizes.forEach(bytes -> action.accept(collective, bytes));
      } else if (topic == Topic.FORMS || topic == Topic.THREADS) {
        action.accept(collective, 0);
      }
    }
  }

  private SweptCall call(Collective collective, SweptCall.Buffers in, int bytes) {
    return SweptCall.of(collective, comm.size(), in, bytes, 0);
  }

  private void addTypes(Collective collective, int bytes) {
    SweptCall plain = call(collective, usual, bytes);
    for (DataType type : DataType.values()) {
      double aim = type.isFloatingPoint() && type.bytes() == 2 ? AIM_RATIO_OF_HALVES : AIM_RATIO;
      for (ReduceOp op : ReduceOp.BUILT_IN) {
        if (op.supports(type)) {
          SweptCall typed = plain.as(type, op);
          add(type + " " + op, bytes, aim, () -> typed.run(comm), plain);
        }
      }
    }
  }

  private void addMemories(Collective collective, int bytes) {
    SweptCall plain = call(collective, buffers.get(SweptCall.Memory.NATIVE), bytes);
    buffers.forEach(
        (memory, others) -> {
          if (memory != SweptCall.Memory.NATIVE) {
            add(memory.name(), bytes, call(collective, others, bytes), plain);
          }
        });
  }

  private void addInPlace(Collective collective, int bytes) {
    if (collective != Collective.BROADCAST) {
      SweptCall plain = call(collective, usual, bytes);
      add("in place", bytes, plain.inPlace(comm.rank()), plain);
    }
  }

  private void addSlices(Collective collective, int bytes) {
    SweptCall plain = call(collective, usual, bytes);
    add("1 element more", bytes, SweptCall.of(collective, comm.size(), usual, bytes, 1), plain);
    add("1 element in", bytes, call(collective, usual.shifted(Float.BYTES), bytes), plain);
    add("1 byte in", bytes, call(collective, usual.shifted(1), bytes), plain);
  }

  private void addForms(Collective collective, int bytes) {
    SweptCall plain = call(collective, usual, bytes);
    PreparedCall<Work> prepared = plain.start(comm.prepare());
    add("non-blocking", bytes, AIM_EXTRA_MICROS, () -> plain.start(comm.async()).await(), plain);
    add("persistent", bytes, AIM_EXTRA_MICROS, () -> prepared.start().await(), plain);
  }

  private void addThreads(ThreadRanks threads, Collective collective, int bytes) {
    int index = duels.size();
    DoubleSupplier processes = stopwatch(comm, call(collective, usual, bytes))::settled;
    duels.add(
        new Duel(collective + " threads", bytes, AIM_RATIO, () -> threads.time(index), processes));
  }

  private List<Stopwatch> stopwatchesOfThread(Communicator thread) {
    SweptCall.Memory memory = constant(SweptCall.Memory.class, list("memory", "native").getFirst());
    SweptCall.Buffers own =
        SweptCall.Buffers.of(
            memory, (int) usual.in().byteSize(), Arena.ofAuto(), thread.newArena());
    List<Stopwatch> all = new ArrayList<>();
    forEachCall((collective, bytes) -> all.add(stopwatch(thread, call(collective, own, bytes))));
    return all;
  }

  private static Stopwatch stopwatch(Communicator on, SweptCall call) {
    return new Stopwatch(on, () -> call.run(on));
  }

  private void add(String variant, int bytes, SweptCall subject, SweptCall baseline) {
    add(variant, bytes, AIM_RATIO, () -> subject.run(comm), baseline);
  }

  private void add(String variant, int bytes, double aim, Runnable subject, SweptCall baseline) {
    String name = baseline.collective() + " " + variant;
    duels.add(new Duel(name, bytes, aim, new Stopwatch(comm, subject), stopwatch(comm, baseline)));
  }

  /** Every pass runs every call, so the JIT has seen them all before any time counts. */
  private void fightAndPrint() {
    long deadline = System.nanoTime() + Long.parseLong(options.get("seconds")) * 1_000_000_000;
    int passes = 0;
    while (passes < FEWEST_PASSES
        || comm.allReduce(deadline - System.nanoTime(), ReduceOp.MIN) > 0) {
      duels.forEach(Duel::fight);
      passes++;
    }
    if (comm.rank() == 0) {
      print(passes);
    }
  }

  private void print(int passes) {
    ToDoubleFunction<Duel> gap = topic == Topic.FORMS ? Duel::extraMicros : Duel::ratio;
    duels.sort(Comparator.comparingDouble(duel -> -gap.applyAsDouble(duel) / duel.aim));
    System.out.printf(
        "%-34s %9s %9s %9s %9s %5s%n",
        "against " + topic.baseline,
        "bytes",
        "us",
        "baseline",
        topic == Topic.FORMS ? "extra us" : "ratio",
        "aim");
    for (Duel duel :
        duels.stream().limit(Long.parseLong(options.getOrDefault("rows", "20"))).toList()) {
      System.out.printf(
          Locale.ROOT,
          "%-34s %9d %9.2f %9.2f %9.2f %5.1f%n",
          duel.name.toLowerCase(Locale.ROOT),
          duel.bytes,
          duel.micros(),
          duel.baselineMicros(),
          gap.applyAsDouble(duel),
          duel.aim);
    }
    System.out.printf(
        Locale.ROOT,
        "%d of %d miss their aim; median gap %.2f; %d ranks over %s, %d passes%n%n",
        duels.stream().filter(duel -> gap.applyAsDouble(duel) > duel.aim).count(),
        duels.size(),
        duels.stream()
            .mapToDouble(gap)
            .sorted()
            .skip(duels.size() / 2)
            .findFirst()
            .orElse(Double.NaN),
        comm.size(),
        comm.peer(comm.size() - 1).transport(),
        passes);
  }
}
