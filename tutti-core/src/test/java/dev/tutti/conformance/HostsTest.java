package dev.tutti.conformance;

import dev.tutti.Tutti;

/** Shared memory and striped TCP at once, with ranks dealt out over up to three hosts. */
class HostsTest extends Conformance {
  @Override
  protected Tutti.Builder job(int ranks) {
    return Tutti.builder()
        .set("TUTTI_SIMULATED_HOSTS", ranks < 6 ? "2" : "3")
        .set("TUTTI_STREAMS", "2");
  }
}
