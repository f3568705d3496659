package dev.tutti;

import dev.tutti.bootstrap.CallbackRendezvous;
import dev.tutti.bootstrap.Launch;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.bootstrap.RendezvousSource;
import dev.tutti.config.Variables;
import dev.tutti.runtime.Job;
import dev.tutti.runtime.ThreadJob;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Where a program joins its job. */
public final class Tutti {
  /** What each rank of {@link #runThreads} does. */
  @FunctionalInterface
  public interface Body {
    void run(Communicator comm) throws Exception;
  }

  /** An all-gather that a program already has, such as Spark's or MPI's. */
  @FunctionalInterface
  public interface AllGather {
    /** Gives the payload to all ranks, and returns all of theirs in order of rank. */
    List<byte[]> allGather(byte[] payload) throws Exception;
  }

  private Tutti() {}

  /** Joins the job that the environment describes. With no launcher, this is rank 0 of 1. */
  public static Communicator connect() {
    return builder().connect();
  }

  /**
   * Runs a job whose ranks are threads of this JVM, and waits for it. If a rank throws, the others'
   * calls fail, and this throws the same: a checked exception as the cause of a {@link
   * TuttiException}.
   */
  public static void runThreads(int ranks, Body body) {
    builder().runThreads(ranks, body);
  }

  /** Returns a builder that starts from the environment. */
  public static Builder builder() {
    return new Builder();
  }

  /** Explicit settings, each of which wins over the environment variable that it names. */
  public static final class Builder {
    private final Map<String, String> variables = new HashMap<>(System.getenv());
    private RendezvousSource source = Launch::rendezvous;

    private Builder() {}

    /**
     * Sets any variable that Tutti reads, such as {@code TUTTI_SECRET}, to the value's text. An
     * empty text unsets it.
     */
    public Builder set(String name, Object value) {
      variables.put(
          Objects.requireNonNull(name, "name"), Objects.requireNonNull(value, name).toString());
      return this;
    }

    /** Sets {@code TUTTI_RANK}: this process's rank, whatever a launcher says. */
    public Builder rank(int rank) {
      return set("TUTTI_RANK", rank).set("TUTTI_LAUNCHER", "");
    }

    /** Sets {@code TUTTI_SIZE}: the number of ranks. */
    public Builder size(int size) {
      return set("TUTTI_SIZE", size);
    }

    /**
     * Sets {@code TUTTI_RENDEZVOUS}: where the ranks meet. It is {@code tcp://HOST:PORT}, at which
     * rank 0 listens, or the {@code file:} URI of a directory, or {@code env:/}.
     */
    public Builder rendezvous(URI place) {
      return set("TUTTI_RENDEZVOUS", place);
    }

    /**
     * Has the ranks meet through the program's own all-gather, whatever the environment says.
     * {@link #connect} calls it a few times on its own thread, equally often on every rank, with a
     * few KiB at most. The callback has to bound its own wait.
     */
    public Builder bootstrap(int rank, int size, AllGather allGather) {
      Rendezvous rendezvous = new CallbackRendezvous(rank, size, allGather);
      source = (_, _) -> rendezvous;
      return this;
    }

    /** Sets {@code TUTTI_TIMEOUT}: how long any wait may last. */
    public Builder timeout(Duration timeout) {
      return set("TUTTI_TIMEOUT", Variables.nanos(timeout) + "ns");
    }

    /** Sets {@code TUTTI_ALGORITHMS}: rules such as {@code all_reduce:0-4k=one-shot}. */
    public Builder algorithms(String rules) {
      return set("TUTTI_ALGORITHMS", rules);
    }

    /** Sets {@code TUTTI_COST_MODEL}: constants such as {@code latency=300}. */
    public Builder costModel(String constants) {
      return set("TUTTI_COST_MODEL", constants);
    }

    /** Sets {@code TUTTI_NATIVE}: whether to use Linux's system calls where they are available. */
    public Builder nativeCalls(boolean allowed) {
      return set("TUTTI_NATIVE", allowed);
    }

    /** As {@link Tutti#connect}. */
    public Communicator connect() {
      return Job.connect(variables, source);
    }

    /** As {@link Tutti#runThreads}. */
    public void runThreads(int ranks, Body body) {
      ThreadJob.run(variables, ranks, body);
    }
  }
}
