package dev.tutti.conformance;

import dev.tutti.Tutti;
import org.junit.jupiter.api.Tag;

@Tag("long")
class TcpTest extends Conformance {
  @Override
  protected Tutti.Builder job(int ranks) {
    return Tutti.builder().set("TUTTI_TRANSPORTS", "tcp");
  }
}
