package dev.tutti.composite;

import org.junit.jupiter.api.Tag;

/** The same with the ranks on two hosts. */
@Tag("long")
class NetworkedManySpansTest extends ManySpansTest {
  NetworkedManySpansTest() {
    job.set("TUTTI_SIMULATED_HOSTS", "2");
  }
}
