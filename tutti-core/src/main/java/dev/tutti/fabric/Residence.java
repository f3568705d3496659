package dev.tutti.fabric;

/**
 * Where memory is.
 *
 * @param device the device's number on its host
 * @param descriptor the file descriptor of a dma-buf that holds the memory, or -1
 * @param offset where in that dma-buf the memory starts
 */
public record Residence(Kind kind, int device, int descriptor, long offset) {
  /** Whose address it is. The CPU may touch only the host's. */
  public enum Kind {
    HOST,
    CUDA,
    GAUDI
  }

  public static final Residence HOST = new Residence(Kind.HOST, 0, -1, 0);

  public boolean isDmaBuf() {
    return descriptor >= 0;
  }
}
