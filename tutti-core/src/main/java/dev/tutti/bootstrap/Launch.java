package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Works out which job the environment describes. */
public final class Launch {
  private static final List<String> FOREIGN_SIZES =
      List.of("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");

  private Launch() {}

  public static Rendezvous rendezvous(Variables variables, Duration timeout) throws IOException {
    if (!variables.has("TUTTI_RANK") && !variables.has("TUTTI_SIZE")) {
      for (String name : FOREIGN_SIZES) {
        if (variables.parse(name, "1", Variables::wholeNumber) > 1) {
          throw new IllegalArgumentException(
              name
                  + " describes a launcher that Tutti cannot join; start the job with `tutti run`");
        }
      }
      return new ThreadMeeting(1, timeout).seat(0);
    }
    int size = variables.parse("TUTTI_SIZE", "", Variables::wholeNumber);
    int rank = variables.parse("TUTTI_RANK", "", Variables::wholeNumber);
    if (rank >= size) {
      throw new IllegalArgumentException("TUTTI_RANK is " + rank + ", but TUTTI_SIZE is " + size);
    }
    if (size == 1) {
      return new ThreadMeeting(1, timeout).seat(0);
    }
    return new FileRendezvous(
        variables.parse("TUTTI_RENDEZVOUS", "", text -> Path.of(URI.create(text))),
        rank,
        size,
        timeout);
  }
}
