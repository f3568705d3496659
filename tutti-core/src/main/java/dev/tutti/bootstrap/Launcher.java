package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The launchers that Tutti knows, and the variables of each. A rank inherits the variables of every
 * launcher around it, so those that run inside others come first.
 */
public enum Launcher {
  TUTTI("TUTTI_RANK", "TUTTI_SIZE", "", ""),
  TORCHRUN("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", Protocol.TORCH_STORE),
  OPEN_MPI(
      "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_SIZE",
      "OMPI_COMM_WORLD_LOCAL_RANK",
      "OMPI_COMM_WORLD_LOCAL_SIZE",
      Protocol.PMIX),
  MVAPICH(
      "MV2_COMM_WORLD_RANK",
      "MV2_COMM_WORLD_SIZE",
      "MV2_COMM_WORLD_LOCAL_RANK",
      "MV2_COMM_WORLD_LOCAL_SIZE",
      Protocol.PMI_FD,
      Protocol.PMI_PORT),
  PALS("PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", Protocol.PMIX),
  INTEL_MPI("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", Protocol.PMI_FD),
  MPICH(
      "PMI_RANK PMI_ID",
      "PMI_SIZE",
      "MPI_LOCALRANKID",
      "MPI_LOCALNRANKS",
      Protocol.PMI_FD,
      Protocol.PMI_PORT),
  FLUX("FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", "", Protocol.PMI_FD, Protocol.PMIX),
  JSRUN(
      "JSM_NAMESPACE_RANK",
      "JSM_NAMESPACE_SIZE",
      "JSM_NAMESPACE_LOCAL_RANK",
      "JSM_NAMESPACE_LOCAL_SIZE",
      Protocol.PMIX),
  /** PyTorch's convention, as a script or a pod's manifest sets it. */
  ENV("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"),
  SLURM(
      "SLURM_PROCID",
      "SLURM_STEP_NUM_TASKS SLURM_NTASKS",
      "SLURM_LOCALID",
      "SLURM_STEP_TASKS_PER_NODE",
      Protocol.PMI_FD,
      Protocol.PMIX),
  /** Any other that speaks PMI. */
  PMI("PMI_RANK", "PMI_SIZE", "", "", Protocol.PMI_FD),
  /** Any other that speaks PMIx. */
  PMIX("PMIX_RANK", "PMI_SIZE", "", "", Protocol.PMIX),
  KUBERNETES("JOB_COMPLETION_INDEX", "TUTTI_SIZE WORLD_SIZE", "", ""),
  /** The process is rank 0 of 1. */
  NONE("", "", "", "");

  // Names of variables, with a space between alternatives.
  final String rank;
  final String size;
  final String localRank;
  final String localSize;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Protocol> stores;

  Launcher(String rank, String size, String localRank, String localSize, Protocol... stores) {
    this.rank = rank;
    this.size = size;
    this.localRank = localRank;
    this.localSize = localSize;
    this.stores = List.of(stores);
  }

  /** Returns the launcher that {@code TUTTI_LAUNCHER} names, or else the innermost. */
  static Launcher of(Variables variables) {
    if (variables.has("TUTTI_LAUNCHER")) {
      return variables.parse("TUTTI_LAUNCHER", "", Launcher::named);
    }
    for (Launcher launcher : values()) {
      if (launcher.hasLeftItsMark(variables)) {
        return launcher;
      }
    }
    return NONE;
  }

  private static Launcher named(String text) {
    for (Launcher launcher : values()) {
      if (launcher.toString().equalsIgnoreCase(text.replace('_', '-'))) {
        return launcher;
      }
    }
    throw new IllegalArgumentException("it must be one of " + Arrays.toString(values()));
  }

  /** Goes by variables that no launcher further down the table sets. */
  private boolean hasLeftItsMark(Variables variables) {
    return switch (this) {
      case TUTTI ->
          variables.has(rank) || (variables.has(size) && !KUBERNETES.hasLeftItsMark(variables));
      case TORCHRUN -> variables.has("TORCHELASTIC_RUN_ID");
      case OPEN_MPI, MVAPICH, FLUX, JSRUN, PMI -> variables.has(rank) || variables.has(size);
      // Slurm's cray_shasta plugin imitates PALS, except for the local size.
      case PALS ->
          variables.has(rank) && (variables.has(localSize) || !SlurmStep.isRunning(variables));
      case INTEL_MPI -> variables.has("I_MPI_HYDRA_UUID");
      case MPICH -> variables.has(localRank) || variables.has(localSize);
      // Scripts for PyTorch often export the size alone, and leave the rank to the launcher.
      case ENV ->
          variables.has(rank)
              || (variables.has(size)
                  && !SLURM.hasLeftItsMark(variables)
                  && !KUBERNETES.hasLeftItsMark(variables));
      case SLURM -> SlurmStep.isRunning(variables);
      case PMIX, KUBERNETES -> variables.has(rank);
      case NONE -> false;
    };
  }

  /** Returns how to reach this launcher's own store, never that of one around it. */
  Optional<Protocol> store(Variables variables) {
    for (Protocol protocol : stores) {
      if (protocol.isOffered(variables)) {
        return Optional.of(protocol);
      }
    }
    return Optional.empty();
  }

  /** Returns the name that {@code TUTTI_LAUNCHER} takes. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
