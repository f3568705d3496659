package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the variables that {@code srun} gives its tasks. */
final class SlurmStep {
  /** Ids from here up stand for a batch script or an interactive shell: a single process. */
  private static final long FIRST_SPECIAL_STEP = 0xFFFFFFF0L;

  // Below PyTorch's usual port, Kubernetes' node ports and Linux's ephemeral ones.
  private static final int FIRST_PORT = 20_000;
  private static final int PORTS = 9_001;
  private static final int PORTS_PER_JOB = 64;

  private SlurmStep() {}

  /** A batch script has a task's rank and the job's size too, but is no step. */
  static boolean isRunning(Variables variables) {
    if (!variables.has("SLURM_STEP_ID")) {
      return variables.has("SLURM_STEP_NUM_TASKS");
    }
    long step = variables.parse("SLURM_STEP_ID", "", Long::parseLong);
    return step >= 0 && step < FIRST_SPECIAL_STEP;
  }

  /** Returns a node's entry in a list such as {@code 2(x3),1}, which stands for 2, 2, 2, 1. */
  static int tasksOn(int node, String tasksPerNode) {
    Matcher run = Pattern.compile("\\G(\\d+)(?:\\(x(\\d+)\\))?(?:,|$)").matcher(tasksPerNode);
    long nodes = 0;
    while (run.find()) {
      nodes += run.group(2) == null ? 1 : Variables.wholeNumber(run.group(2));
      if (node < nodes) {
        return Variables.wholeNumber(run.group(1));
      }
    }
    throw new IllegalArgumentException("it must be like 2(x3),1 and cover node " + node);
  }

  /** Returns the host of task 0, from a list such as {@code gpu[07-09,12],cpu3}. */
  static String firstHost(Variables variables) {
    if (variables.get("SLURM_STEP_NUM_NODES").orElse("").equals("1")) {
      return "127.0.0.1";
    }
    String hosts = variables.get("SLURM_STEP_NODELIST").orElseThrow();
    return hosts.replaceAll("\\[(\\d+)[^]]*]", "$1").split(",", 2)[0];
  }

  /** Returns a port on which a step's tasks agree, and which nearby jobs and steps do not share. */
  static int port(Variables variables) {
    long job = variables.parse("SLURM_JOB_ID", "", Long::parseLong);
    long step = variables.parse("SLURM_STEP_ID", "", Long::parseLong);
    return FIRST_PORT + Math.floorMod(job * PORTS_PER_JOB + step, PORTS);
  }

  /** Names the job after the step, so that two steps whose ports do collide never mix. */
  static Variables withJobName(Variables variables) {
    if (variables.has("TUTTI_JOB")) {
      return variables;
    }
    Map<String, String> values = new HashMap<>(variables.values());
    values.put(
        "TUTTI_JOB", "slurm-" + values.get("SLURM_JOB_ID") + "." + values.get("SLURM_STEP_ID"));
    return new Variables(values);
  }
}
