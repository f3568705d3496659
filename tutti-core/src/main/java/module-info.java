/**
 * Collective communication for the JVM. Start at {@link dev.tutti.Tutti}.
 *
 * <p>It needs only {@code java.base}, and uses vectors, JFR and JMX where their modules are there.
 */
@SuppressWarnings("module") // Its siblings are built later.
module dev.tutti {
  requires static java.management;
  requires static jdk.incubator.vector;
  requires static jdk.jfr;
  requires static jdk.management;
  requires static org.jspecify;

  exports dev.tutti;
  exports dev.tutti.training;
  exports dev.tutti.config to
      dev.tutti.cuda,
      dev.tutti.ofi,
      dev.tutti.transfer,
      dev.tutti.ucx;
  exports dev.tutti.control to
      dev.tutti.cuda;
  exports dev.tutti.device to
      dev.tutti.cuda,
      dev.tutti.djl,
      dev.tutti.transfer;
  exports dev.tutti.fabric to
      dev.tutti.ofi,
      dev.tutti.transfer,
      dev.tutti.ucx;
  exports dev.tutti.ffi to
      dev.tutti.cuda,
      dev.tutti.ofi,
      dev.tutti.ucx;
  exports dev.tutti.memory to
      dev.tutti.transfer;
  exports dev.tutti.net to
      dev.tutti.ofi,
      dev.tutti.transfer,
      dev.tutti.ucx;
  exports dev.tutti.os to
      dev.tutti.ofi,
      dev.tutti.transfer;
  exports dev.tutti.trace to
      dev.tutti.ofi;

  // JMX calls the beans from an unnamed module. To a compiler these packages stay hidden.
  opens dev.tutti.runtime;
  opens dev.tutti.trace;

  uses dev.tutti.fabric.FabricLibrary;
}
