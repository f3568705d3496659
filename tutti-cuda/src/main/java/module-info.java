/** Spans in the memory of NVIDIA GPUs. */
module dev.tutti.cuda {
  requires transitive dev.tutti;
  requires static org.jspecify;

  exports dev.tutti.cuda;
}
