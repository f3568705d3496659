package dev.tutti.conformance;

import dev.tutti.Tutti;

class SharedMemoryTest extends Conformance {
  @Override
  protected Tutti.Builder job(int ranks) {
    return Tutti.builder();
  }
}
