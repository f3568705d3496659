package dev.tutti.training;

import org.junit.jupiter.api.Tag;

/** The same with the ranks on two hosts. */
@Tag("long")
class NetworkedDataParallelTest extends DataParallelTest {
  NetworkedDataParallelTest() {
    job.set("TUTTI_SIMULATED_HOSTS", "2");
  }
}
