/** One-sided reads and writes between named agents. */
module dev.tutti.transfer {
  requires transitive dev.tutti;
  requires static org.jspecify;

  exports dev.tutti.transfer;
}
