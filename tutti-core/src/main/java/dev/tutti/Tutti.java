package dev.tutti;

import dev.tutti.config.Variables;
import dev.tutti.runtime.Job;
import dev.tutti.runtime.ThreadJob;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Where a program joins its job. */
public final class Tutti {
  /** What each rank of {@link #runThreads} does. */
  @FunctionalInterface
  public interface Body {
    void run(Communicator comm) throws Exception;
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

    private Builder() {}

    private Builder set(String name, Object value) {
      variables.put(name, value.toString());
      return this;
    }

    /** Sets {@code TUTTI_RANK}: this process's rank. */
    public Builder rank(int rank) {
      return set("TUTTI_RANK", rank);
    }

    /** Sets {@code TUTTI_SIZE}: the number of ranks. */
    public Builder size(int size) {
      return set("TUTTI_SIZE", size);
    }

    /**
     * Sets {@code TUTTI_RENDEZVOUS}: the {@code file:} URI of a directory for the ranks to meet in.
     */
    public Builder rendezvous(URI place) {
      return set("TUTTI_RENDEZVOUS", place);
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
      return Job.connect(variables);
    }

    /** As {@link Tutti#runThreads}. */
    public void runThreads(int ranks, Body body) {
      ThreadJob.run(variables, ranks, body);
    }
  }
}
