package dev.tutti.cli.run;

import java.util.Map;
import java.util.regex.Pattern;

/** The variables through which a rank learns its place in the job. */
final class RankEnvironment {
  static final String RENDEZVOUS = "TUTTI_RENDEZVOUS";

  /** Inherited, these would give every rank the launcher's own place in a surrounding job. */
  private static final Pattern OF_OUTER_LAUNCHER =
      Pattern.compile(
          "(OMPI|PMI|PMIX|PALS|MV2_COMM_WORLD|TORCHELASTIC)_.*|MPI_LOCAL(RANKID|NRANKS)"
              + "|SLURM_(PROCID|LOCALID|NODEID|NTASKS|NPROCS|GTIDS|STEP_.*)"
              + "|(LOCAL_|GROUP_|ROLE_)?(RANK|WORLD_SIZE)|MASTER_(ADDR|PORT)|TUTTI_LAUNCHER");

  private RankEnvironment() {}

  static void apply(Map<String, String> environment, int rank, int size, Rendezvous rendezvous) {
    environment.keySet().removeIf(OF_OUTER_LAUNCHER.asMatchPredicate());
    environment.put("TUTTI_RANK", Integer.toString(rank));
    environment.put("TUTTI_SIZE", Integer.toString(size));
    environment.put(RENDEZVOUS, rendezvous.uri());
  }
}
