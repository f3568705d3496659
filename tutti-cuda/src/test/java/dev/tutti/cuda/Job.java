package dev.tutti.cuda;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** Ranks that are threads, and how they come by their GPUs. */
record Job(Setup setup, int ranks) {
  /** Turns a hang into an error that names the call, and is far above any honest wait. */
  static final Duration PATIENCE = Duration.ofSeconds(40);

  enum Setup {
    NCCL,
    NCCL_AND_TCP("TUTTI_TRANSPORTS", "tcp"),
    REPRODUCIBLE("TUTTI_REPRODUCIBLE", "1"),
    SHARED_GPU,
    SHARED_GPU_AND_TCP("TUTTI_TRANSPORTS", "tcp"),
    NCCL_OFF("TUTTI_NCCL", "off"),
    NO_NCCL(Nccl.VARIABLE, "/nowhere/libnccl.so.2");

    @SuppressWarnings("ImmutableEnumChecker") // It comes from Map.of.
    private final Map<String, String> settings;

    Setup() {
      settings = Map.of();
    }

    Setup(String name, String value) {
      settings = Map.of(name, value);
    }
  }

  interface Body {
    void run(Communicator comm, Site site) throws Exception;
  }

  /** Returns those that the machine has enough GPUs for. */
  static Stream<Job> all() {
    return Stream.of(
            new Job(Setup.NCCL, 1),
            new Job(Setup.NCCL, 3),
            new Job(Setup.NCCL, 4),
            new Job(Setup.NCCL_AND_TCP, 2),
            new Job(Setup.REPRODUCIBLE, 3),
            new Job(Setup.SHARED_GPU, 2),
            new Job(Setup.SHARED_GPU, 3),
            new Job(Setup.SHARED_GPU_AND_TCP, 3),
            new Job(Setup.NCCL_OFF, 1),
            new Job(Setup.NO_NCCL, 2))
        .filter(job -> !job.usesNccl() || job.ranks <= Gpu.count());
  }

  /** Returns one of each path, for tests that take long. */
  static Stream<Job> few() {
    return all().filter(job -> job.ranks == 1 || (job.ranks == 3 && job.setup.settings.isEmpty()));
  }

  static Stream<Job> ofSeveralRanks() {
    return all().filter(job -> job.ranks > 1);
  }

  boolean usesNccl() {
    return setup.compareTo(Setup.SHARED_GPU) < 0;
  }

  private boolean sharesGpu() {
    return setup == Setup.SHARED_GPU || setup == Setup.SHARED_GPU_AND_TCP;
  }

  /** Returns what {@link Communicator#devicePath} must match. */
  String path() {
    return usesNccl()
        ? "NCCL 2\\.\\d+\\.\\d+"
        : "staged through host memory: "
            + (sharesGpu() ? "ranks 0 and 1 share a GPU." : "rank 0 has no NCCL.*");
  }

  /** Returns 1 + 2 + ... + ranks. */
  int triangle() {
    return ranks * (ranks + 1) / 2;
  }

  void run(Body body) {
    Tutti.Builder builder = Tutti.builder().timeout(PATIENCE);
    setup.settings.forEach(builder::set);
    builder.runThreads(
        ranks,
        comm -> {
          try (Site site = new Site(sharesGpu() ? Gpu.at(0) : Gpu.of(comm))) {
            body.run(comm, site);
          }
        });
  }

  @Override
  public String toString() {
    return setup + " with " + ranks;
  }
}
