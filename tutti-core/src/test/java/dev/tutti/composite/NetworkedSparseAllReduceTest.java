package dev.tutti.composite;

import org.junit.jupiter.api.Tag;

/** The same with the ranks on two hosts. */
@Tag("long")
class NetworkedSparseAllReduceTest extends SparseAllReduceTest {
  NetworkedSparseAllReduceTest() {
    job.set("TUTTI_SIMULATED_HOSTS", "2");
  }
}
