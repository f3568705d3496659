/** Data-parallel training with the Deep Java Library. */
// DJL's jar has a name but no descriptor.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.tutti.djl {
  requires transitive ai.djl.api;
  requires transitive dev.tutti;
  requires dev.tutti.cuda;
  requires static org.jspecify;

  exports dev.tutti.djl;
}
