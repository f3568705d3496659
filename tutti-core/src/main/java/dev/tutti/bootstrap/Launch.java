package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * This process's place in its job, all of it as one launcher tells it.
 *
 * @param size absent if only the launcher's store knows it
 * @param localRank the launcher's word, for reports: Tutti probes for the ranks that share a host
 * @param evidence the variables that the numbers came from
 */
public record Launch(
    Launcher launcher,
    int rank,
    OptionalInt size,
    OptionalInt localRank,
    OptionalInt localSize,
    Map<String, String> evidence) {

  /** As many as a call's signature can tell apart as roots. */
  private static final int MAX_RANKS = 1 << 20;

  /** Goes to meet the other ranks of the job that the variables describe. */
  public static Rendezvous rendezvous(Variables variables, Duration timeout) throws IOException {
    Launch launch = detect(variables);
    MeetingPlace place = MeetingPlace.choose(launch, variables);
    System.Logger logger = System.getLogger("dev.tutti");
    if (logger.isLoggable(System.Logger.Level.DEBUG)) {
      logger.log(
          System.Logger.Level.DEBUG,
          "The launcher is %s, with %s. Ranks meet by %s."
              .formatted(launch.launcher, launch.evidence, place));
    }
    return place.open(launch, variables, timeout);
  }

  /**
   * Reads the variables, and contacts nothing.
   *
   * @throws IllegalArgumentException if the launcher's are incomplete or make no sense
   */
  public static Launch detect(Variables variables) {
    Launcher launcher = Launcher.of(variables);
    if (launcher == Launcher.NONE) {
      OptionalInt one = OptionalInt.of(1);
      return new Launch(launcher, 0, one, OptionalInt.of(0), one, Map.of());
    }
    return new Reading(launcher, variables).launch();
  }

  /** Reads one launcher's variables, and notes which they were. */
  private static final class Reading {
    private final Launcher launcher;
    private final Variables variables;
    private final Map<String, String> evidence = new LinkedHashMap<>();

    Reading(Launcher launcher, Variables variables) {
      this.launcher = launcher;
      this.variables = variables;
    }

    Launch launch() {
      OptionalInt rank = number(launcher.rank);
      OptionalInt size = number(launcher.size);
      List<String> missing = new ArrayList<>();
      if (rank.isEmpty()) {
        missing.add(launcher.rank.replace(" ", " or "));
      }
      if (size.isEmpty() && launcher.store(variables).filter(Protocol::tellsSize).isEmpty()) {
        missing.add(launcher.size.replace(" ", " or "));
      }
      if (!missing.isEmpty()) {
        throw new IllegalArgumentException(
            "The launcher is taken to be '%s', but its variables are incomplete: found %s, missing %s. Set what is missing, or name another launcher in TUTTI_LAUNCHER ('none' runs a single rank)."
                .formatted(launcher, evidence, String.join(" and ", missing)));
      }
      if (size.orElse(0) > MAX_RANKS) {
        throw new IllegalArgumentException(
            "%s is %d, but a job has at most %d ranks"
                .formatted(firstSet(launcher.size), size.getAsInt(), MAX_RANKS));
      }
      if (size.isPresent() && rank.getAsInt() >= size.getAsInt()) {
        throw new IllegalArgumentException(
            "%s is %d, but %s is %d"
                .formatted(
                    firstSet(launcher.rank),
                    rank.getAsInt(),
                    firstSet(launcher.size),
                    size.getAsInt()));
      }
      return new Launch(
          launcher,
          rank.getAsInt(),
          size,
          number(launcher.localRank),
          launcher == Launcher.SLURM ? tasksOnThisNode() : number(launcher.localSize),
          Collections.unmodifiableMap(evidence));
    }

    private OptionalInt number(String alternatives) {
      String name = firstSet(alternatives);
      return note(name)
          ? OptionalInt.of(variables.parse(name, "", Variables::wholeNumber))
          : OptionalInt.empty();
    }

    private OptionalInt tasksOnThisNode() {
      OptionalInt node = number("SLURM_NODEID");
      return node.isPresent() && note(launcher.localSize)
          ? OptionalInt.of(
              variables.parse(
                  launcher.localSize, "", list -> SlurmStep.tasksOn(node.getAsInt(), list)))
          : OptionalInt.empty();
    }

    private String firstSet(String alternatives) {
      for (String name : alternatives.split(" ", -1)) {
        if (variables.has(name)) {
          return name;
        }
      }
      return "";
    }

    /** Returns whether the variable is set. */
    private boolean note(String name) {
      if (variables.has(name)) {
        evidence.put(name, variables.get(name).orElseThrow());
      }
      return variables.has(name);
    }
  }
}
