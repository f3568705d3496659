package dev.tutti.ofi;

import static dev.tutti.ofi.Abi.AV_ATTR_TYPE;
import static dev.tutti.ofi.Abi.CQ_ATTR_FORMAT;
import static dev.tutti.ofi.Abi.CQ_ATTR_SIZE;
import static dev.tutti.ofi.Abi.DOMAIN_AV_TYPE;
import static dev.tutti.ofi.Abi.FI_CQ_FORMAT_DATA;
import static dev.tutti.ofi.Abi.FI_ENABLE;
import static dev.tutti.ofi.Abi.FI_RECV;
import static dev.tutti.ofi.Abi.FI_SEND;
import static dev.tutti.ofi.Abi.INFO_FABRIC;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;

/** The libfabric objects behind one endpoint, opened in order and closed in reverse. */
final class Resources {
  /** Room for every token's completion, and for as many of peers' notices. */
  private static final int QUEUE_ENTRIES = 2 * FabricEndpoint.TOKENS;

  final long domain;
  final long addresses;
  final long completions;
  final long endpoint;
  final byte[] name;

  private final Libfabric libfabric;
  private final Deque<Long> open = new ArrayDeque<>();

  Resources(Libfabric libfabric, Offer offer) throws IOException {
    this.libfabric = libfabric;
    try (Arena arena = Arena.ofConfined()) {
      long result = CMemory.struct(arena);
      int status =
          (int)
              libfabric.library.function("fi_fabric").call(INFO_FABRIC.of(offer.info()), result, 0);
      libfabric.check(status, "fi_fabric");
      open.push(CMemory.word(result));
      domain = make(Call.DOMAIN, CMemory.word(result), offer.info(), result);

      long vector = CMemory.struct(arena);
      AV_ATTR_TYPE.set(vector, offer.ofDomain(DOMAIN_AV_TYPE));
      addresses = make(Call.AV_OPEN, domain, vector, result);

      long queue = CMemory.struct(arena);
      CQ_ATTR_SIZE.set(queue, QUEUE_ENTRIES);
      CQ_ATTR_FORMAT.set(queue, FI_CQ_FORMAT_DATA);
      completions = make(Call.CQ_OPEN, domain, queue, result);

      endpoint = make(Call.ENDPOINT, domain, offer.info(), result);
      libfabric.check(Call.BIND.on(endpoint, addresses, 0, 0), "fi_ep_bind");
      libfabric.check(Call.BIND.on(endpoint, completions, FI_SEND | FI_RECV, 0), "fi_ep_bind");
      libfabric.check(Call.CONTROL.on(endpoint, FI_ENABLE, 0, 0), "fi_enable");
      name = nameOf(endpoint, arena);
    } catch (IOException e) {
      close(() -> {});
      throw e;
    }
  }

  private long make(Call call, long parent, long attributes, long result) throws IOException {
    libfabric.check(call.on(parent, attributes, result, 0), call);
    open.push(CMemory.word(result));
    return CMemory.word(result);
  }

  private byte[] nameOf(long enabled, Arena arena) throws IOException {
    long text = CMemory.struct(arena);
    long length = arena.allocateFrom(JAVA_LONG, CMemory.STRUCT_BYTES).address();
    libfabric.check(Call.GETNAME.on(enabled, text, length, 0), Call.GETNAME);
    return CMemory.bytes(text, CMemory.word(length));
  }

  /**
   * The endpoint goes first, which ends its use of memory. A provider that ties registrations to it
   * refuses that until they have gone.
   */
  void close(Runnable deregister) {
    if (!open.isEmpty() && Call.CLOSE.on(open.element(), 0, 0, 0) == 0) {
      open.pop();
    }
    deregister.run();
    while (!open.isEmpty()) {
      Call.CLOSE.on(open.pop(), 0, 0, 0);
    }
  }
}
