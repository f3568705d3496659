package dev.tutti.ofi;

import static dev.tutti.ofi.Abi.ENTRY_CONTEXT;
import static dev.tutti.ofi.Abi.ENTRY_DATA;
import static dev.tutti.ofi.Abi.ENTRY_FLAGS;
import static dev.tutti.ofi.Abi.ENTRY_LEN;
import static dev.tutti.ofi.Abi.EP_MAX_MSG_SIZE;
import static dev.tutti.ofi.Abi.ERROR_CONTEXT;
import static dev.tutti.ofi.Abi.ERROR_ERR;
import static dev.tutti.ofi.Abi.FI_ADDR_UNSPEC;
import static dev.tutti.ofi.Abi.FI_EAGAIN;
import static dev.tutti.ofi.Abi.FI_EAVAIL;
import static dev.tutti.ofi.Abi.FI_REMOTE_WRITE;
import static dev.tutti.ofi.Abi.FI_RX_CQ_DATA;
import static dev.tutti.ofi.Abi.INFO_EP;
import static dev.tutti.ofi.Abi.INFO_MODE;
import static dev.tutti.ofi.Abi.INFO_TX;
import static dev.tutti.ofi.Abi.SIZEOF_FI_CONTEXT2;
import static dev.tutti.ofi.Abi.SIZEOF_FI_CQ_DATA_ENTRY;
import static dev.tutti.ofi.Abi.TX_INJECT_SIZE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.Residence;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CMemory;
import dev.tutti.net.Listener;
import dev.tutti.os.Host;
import dev.tutti.trace.Outcome;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/**
 * A reliable-datagram endpoint. Each token has an {@code fi_context2} of its own, which serves
 * providers of either context mode and leads from a completion back to its token.
 */
final class OfiEndpoint implements FabricEndpoint {
  private static final int BATCH = 16;
  private static final int NO_PEER = -1;

  private final Libfabric libfabric;
  private final Resources resources;
  private final Registry registry;
  private final String description;
  private final byte[] address;
  private final long maxBytes;
  private final long injectBytes;
  private final boolean refusesOwnProcess;
  private final boolean carriesNotices;
  private final boolean noticesTakeReceives;

  @SuppressWarnings("MustBeClosedChecker") // It is closed with the endpoint.
  private final Arena arena = Arena.ofShared();

  private final long contexts = arena.allocate(TOKENS * SIZEOF_FI_CONTEXT2, 64).address();
  private final long entries = arena.allocate(BATCH * SIZEOF_FI_CQ_DATA_ENTRY, 64).address();

  private final long endpoint;
  private final CFunction inject;
  private final CFunction send;
  private final CFunction receive;
  private final CFunction read;
  private final CFunction write;
  private final CFunction writeData;
  private final CFunction readCompletions;

  /** The {@code fi_addr_t} of each peer. */
  private long[] peers = {};

  private final BitSet connected = new BitSet();

  /** The peer of each pending operation, by its token. */
  private final int[] pendingFor = new int[TOKENS];

  OfiEndpoint(Libfabric libfabric, Offer offer) throws IOException {
    this.libfabric = libfabric;
    description = "%s, provider %s on %s".formatted(libfabric, offer.provider(), offer.domain());
    long limit = EP_MAX_MSG_SIZE.of(INFO_EP.of(offer.info()));
    maxBytes = limit < 0 ? Long.MAX_VALUE : limit;
    injectBytes = TX_INJECT_SIZE.of(INFO_TX.of(offer.info()));
    // Its endpoints in one process share mappings, so the first to close crashes the others.
    refusesOwnProcess = offer.provider().equals("shm");
    carriesNotices = offer.carriesNotices();
    noticesTakeReceives = (INFO_MODE.of(offer.info()) & FI_RX_CQ_DATA) != 0;
    try {
      resources = new Resources(libfabric, offer);
    } catch (IOException e) {
      arena.close();
      throw new IOException(description + ": " + e.getMessage(), e);
    }
    address = resources.name;
    registry = new Registry(libfabric, resources, offer);
    endpoint = resources.endpoint;
    inject = Call.INJECT.of(endpoint);
    send = Call.SEND.of(endpoint);
    receive = Call.RECV.of(endpoint);
    read = Call.READ.of(endpoint);
    write = Call.WRITE.of(endpoint);
    writeData = Call.WRITEDATA.of(endpoint);
    readCompletions = Call.CQ_READ.of(resources.completions);
    Arrays.fill(pendingFor, NO_PEER);
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public byte[] address() {
    return address.clone();
  }

  @Override
  public int connect(byte[] peerAddress) throws IOException {
    if (refusesOwnProcess
        && new String(peerAddress, UTF_8).startsWith("fi_shm://" + Host.pid() + ":")) {
      throw new IOException(
          "this provider cannot connect a process to itself. Put shm first in TUTTI_TRANSPORTS");
    }
    try (Arena scratch = Arena.ofConfined()) {
      // The provider reads as much as its own format needs, whatever a peer sent.
      long copy =
          scratch
              .allocateFrom(JAVA_BYTE, Arrays.copyOf(peerAddress, CMemory.STRUCT_BYTES + 1))
              .address();
      long result = CMemory.struct(scratch);
      int inserted =
          (int)
              Call.AV_INSERT
                  .of(resources.addresses)
                  .call(resources.addresses, copy, 1, result, 0, 0);
      libfabric.check(inserted, Call.AV_INSERT);
      if (inserted != 1) {
        throw new IOException("it refuses a peer's address. Do all use the same provider?");
      }
      int peer = connected.nextClearBit(0);
      connected.set(peer);
      peers = peer < peers.length ? peers : Arrays.copyOf(peers, 2 * peer + 1);
      peers[peer] = CMemory.word(result);
      return peer;
    }
  }

  /** An address must not be removed while an operation uses it, so such a one stays. */
  @Override
  public void disconnect(int peer) {
    if (arena.scope().isAlive()
        && connected.get(peer)
        && Arrays.stream(pendingFor).noneMatch(each -> each == peer)) {
      connected.clear(peer);
      try (Arena scratch = Arena.ofConfined()) {
        Call.AV_REMOVE.on(
            resources.addresses, scratch.allocateFrom(JAVA_LONG, peers[peer]).address(), 1, 0);
      }
    }
  }

  @Override
  public Registration register(long start, long bytes, Residence residence, boolean exposed)
      throws IOException {
    return registry.register(start, bytes, residence, exposed);
  }

  @Override
  public RemoteRegion reach(int peer, byte[] key) throws IOException {
    return registry.reach(peer, key);
  }

  @Override
  public long maxBytes() {
    return maxBytes;
  }

  @Override
  public boolean prefersWrites() {
    return carriesNotices;
  }

  @Override
  public Outcome send(int peer, Registration memory, long start, int bytes, int token)
      throws IOException {
    if (bytes <= injectBytes) {
      long status = inject.call(endpoint, start, bytes, peers[peer], 0, 0);
      return isTaken(status, Call.INJECT) ? Outcome.DONE : Outcome.BUSY;
    }
    long status =
        send.call(endpoint, start, bytes, descriptor(memory), peers[peer], context(token));
    return posted(status, Call.SEND, peer, token);
  }

  @Override
  public Outcome receive(Registration memory, long start, int bytes, int token) throws IOException {
    long status =
        receive.call(endpoint, start, bytes, descriptor(memory), FI_ADDR_UNSPEC, context(token));
    return posted(status, Call.RECV, NO_PEER, token);
  }

  @Override
  public Outcome read(
      RemoteRegion from, long offset, Registration memory, long start, long bytes, int token)
      throws IOException {
    Registry.Remote remote = (Registry.Remote) from;
    return posted(
        access(read, remote, offset, memory, start, bytes, token), Call.READ, remote.peer, token);
  }

  @Override
  public Outcome write(
      RemoteRegion to, long offset, Registration memory, long start, long bytes, int token)
      throws IOException {
    Registry.Remote remote = (Registry.Remote) to;
    return posted(
        access(write, remote, offset, memory, start, bytes, token), Call.WRITE, remote.peer, token);
  }

  private long access(
      CFunction function,
      Registry.Remote remote,
      long offset,
      Registration memory,
      long start,
      long bytes,
      int token) {
    return function.call(
        endpoint,
        start,
        bytes,
        descriptor(memory),
        peers[remote.peer],
        remote.start + offset,
        remote.key,
        context(token),
        0);
  }

  /** An endpoint for transfers asks that a write complete only once it has been delivered. */
  @Override
  public Outcome flush(int peer, int token) {
    return Outcome.DONE;
  }

  @Override
  public Outcome writeWithNotice(
      RemoteRegion to,
      long offset,
      Registration memory,
      long start,
      int bytes,
      int notice,
      int token)
      throws IOException {
    Registry.Remote remote = (Registry.Remote) to;
    long status =
        writeData.call(
            endpoint,
            start,
            bytes,
            descriptor(memory),
            Integer.toUnsignedLong(notice),
            peers[remote.peer],
            remote.start + offset,
            remote.key,
            context(token));
    return posted(status, Call.WRITEDATA, remote.peer, token);
  }

  private static long descriptor(Registration memory) {
    return ((Registry.Local) memory).descriptor;
  }

  private long context(int token) {
    return contexts + Objects.checkIndex(token, TOKENS) * SIZEOF_FI_CONTEXT2;
  }

  private boolean isTaken(long status, Call call) throws IOException {
    if (status == -FI_EAGAIN) {
      return false;
    }
    libfabric.check(status, call);
    return true;
  }

  private Outcome posted(long status, Call call, int peer, int token) throws IOException {
    if (!isTaken(status, call)) {
      return Outcome.BUSY;
    }
    pendingFor[token] = peer;
    return Outcome.PENDING;
  }

  @Override
  public void progress(Listener listener) throws IOException {
    long count = readCompletions.call(resources.completions, entries, BATCH);
    if (count == -FI_EAVAIL) {
      reportError(listener);
    } else if (isTaken(count, Call.CQ_READ)) {
      for (int index = 0; index < count; index++) {
        report(entries + index * SIZEOF_FI_CQ_DATA_ENTRY, listener);
      }
    }
  }

  private void report(long entry, Listener listener) {
    boolean isNotice = (ENTRY_FLAGS.of(entry) & FI_REMOTE_WRITE) != 0;
    if (isNotice) {
      listener.onNotice((int) ENTRY_DATA.of(entry));
    }
    int token = !isNotice || noticesTakeReceives ? retire(ENTRY_CONTEXT.of(entry)) : -1;
    if (token >= 0) {
      listener.onDone(token, isNotice ? 0 : (int) ENTRY_LEN.of(entry));
    }
  }

  /** An error with no token, of an injected datagram say, leaves a wait that a deadline ends. */
  private void reportError(Listener listener) throws IOException {
    try (Arena scratch = Arena.ofConfined()) {
      long error = CMemory.struct(scratch);
      long count = Call.CQ_READERR.of(resources.completions).call(resources.completions, error, 0);
      int token = isTaken(count, Call.CQ_READERR) ? retire(ERROR_CONTEXT.of(error)) : -1;
      if (token >= 0) {
        listener.onFailure(token, libfabric.describe(Math.abs(ERROR_ERR.of(error))));
      }
    }
  }

  /** Returns the token of an operation that has ended, or -1 if the context is none of these. */
  private int retire(long context) {
    long token = Math.floorDiv(context - contexts, SIZEOF_FI_CONTEXT2);
    if (token < 0 || token >= TOKENS) {
      return -1;
    }
    pendingFor[(int) token] = NO_PEER;
    return (int) token;
  }

  @Override
  public void close() {
    if (arena.scope().isAlive()) {
      resources.close(registry::closeAll);
      arena.close();
    }
  }
}
