package dev.tutti.ucx;

import static dev.tutti.ucx.Abi.MAP_ADDRESS;
import static dev.tutti.ucx.Abi.MAP_LENGTH;
import static dev.tutti.ucx.Abi.MAP_MASK;
import static dev.tutti.ucx.Abi.MAP_MEMORY_TYPE;
import static dev.tutti.ucx.Abi.REQUEST_MASK;
import static dev.tutti.ucx.Abi.REQUEST_MEMH;
import static dev.tutti.ucx.Abi.UCP_MEM_MAP_PARAM_FIELD_ADDRESS;
import static dev.tutti.ucx.Abi.UCP_MEM_MAP_PARAM_FIELD_LENGTH;
import static dev.tutti.ucx.Abi.UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
import static dev.tutti.ucx.Abi.UCP_OP_ATTR_FIELD_MEMH;
import static dev.tutti.ucx.Abi.UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
import static dev.tutti.ucx.Abi.UCS_MEMORY_TYPE_CUDA;
import static dev.tutti.ucx.Abi.UCS_MEMORY_TYPE_HOST;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.Residence;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CMemory;
import dev.tutti.net.Listener;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A worker, whose datagrams are tagged messages. UCX moves the long ones by RDMA where it can.
 *
 * <pre>
 *   a key for peers:  | the address at which the region starts 8 | UCX's packed key |
 * </pre>
 */
final class UcxEndpoint implements FabricEndpoint {
  private static final long TAG = 0;

  private final class Local implements Registration {
    final long handle;
    byte[] key = {};

    Local(long handle) {
      this.handle = handle;
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public void close() {
      if (locals.remove(this)) {
        ucp.function("ucp_mem_unmap").invoke(worker.context, handle);
      }
    }
  }

  private final class Remote implements RemoteRegion {
    final int peer;
    final long start;
    long key;

    Remote(int peer, long start, long key) {
      this.peer = peer;
      this.start = start;
      this.key = key;
    }

    @Override
    public void close() {
      if (remotes.remove(this)) {
        ucp.function("ucp_rkey_destroy").call(key);
        key = 0;
      }
    }
  }

  private final Ucp ucp;
  private final Worker worker;
  private final Requests requests;
  private final Peers peers;
  private final Set<Local> locals = new HashSet<>();
  private final Set<Remote> remotes = new HashSet<>();
  private final CFunction send;
  private final CFunction receive;
  private final CFunction get;
  private final CFunction put;
  private final CFunction flush;

  @SuppressWarnings("MustBeClosedChecker") // It is closed with the endpoint.
  private final Arena arena = Arena.ofShared();

  private final long parameters = CMemory.struct(arena);

  UcxEndpoint(Ucp ucp, Worker worker) {
    this.ucp = ucp;
    this.worker = worker;
    requests = new Requests(ucp, worker.handle, arena);
    peers = new Peers(ucp, worker, requests, arena);
    send = ucp.function("ucp_tag_send_nbx");
    receive = ucp.function("ucp_tag_recv_nbx");
    get = ucp.function("ucp_get_nbx");
    put = ucp.function("ucp_put_nbx");
    flush = ucp.function("ucp_ep_flush_nbx");
  }

  @Override
  public String description() {
    return worker.description;
  }

  @Override
  public byte[] address() {
    return worker.address.clone();
  }

  @Override
  public int connect(byte[] address) throws IOException {
    return peers.connect(address);
  }

  /** A key must go before the endpoint that it was unpacked for. */
  @Override
  public void disconnect(int peer) {
    remotes.stream().filter(remote -> remote.peer == peer).toList().forEach(Remote::close);
    peers.disconnect(peer);
  }

  /** UCX finds out by itself what a Gaudi address is, and exports its dma-buf. */
  @Override
  public Registration register(long address, long bytes, Residence residence, boolean exposed)
      throws IOException {
    if (residence.isDmaBuf() && residence.kind() == Residence.Kind.HOST) {
      throw new IOException("UCX takes a dma-buf only by the address that its device gives it");
    }
    try (Arena scratch = Arena.ofConfined()) {
      long request = CMemory.struct(scratch);
      long typed =
          residence.kind() == Residence.Kind.GAUDI ? 0 : UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
      MAP_MASK.set(
          request, UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH | typed);
      MAP_ADDRESS.set(request, address);
      MAP_LENGTH.set(request, bytes);
      MAP_MEMORY_TYPE.set(
          request,
          residence.kind() == Residence.Kind.CUDA ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST);
      long result = CMemory.struct(scratch);
      ucp.check("ucp_mem_map", worker.context, request, result);
      Local local = new Local(CMemory.word(result));
      locals.add(local);
      if (exposed) {
        local.key = keyOf(local.handle, address, scratch);
      }
      return local;
    }
  }

  private byte[] keyOf(long handle, long address, Arena scratch) throws IOException {
    long buffer = CMemory.struct(scratch);
    long size = CMemory.struct(scratch);
    ucp.check("ucp_rkey_pack", worker.context, handle, buffer, size);
    byte[] packed = CMemory.bytes(CMemory.word(buffer), CMemory.word(size));
    ucp.function("ucp_rkey_buffer_release").call(CMemory.word(buffer));
    return ByteBuffer.allocate(Long.BYTES + packed.length).putLong(address).put(packed).array();
  }

  @Override
  public RemoteRegion reach(int peer, byte[] key) throws IOException {
    if (key.length <= Long.BYTES) {
      throw new IOException("a region's key is not one of UCX's");
    }
    try (Arena scratch = Arena.ofConfined()) {
      long packed = scratch.allocateFrom(JAVA_BYTE, key).address() + Long.BYTES;
      long result = CMemory.struct(scratch);
      ucp.check("ucp_ep_rkey_unpack", peers.endpoint(peer), packed, result);
      Remote remote = new Remote(peer, ByteBuffer.wrap(key).getLong(), CMemory.word(result));
      remotes.add(remote);
      return remote;
    }
  }

  @Override
  public long maxBytes() {
    return Long.MAX_VALUE;
  }

  @Override
  public boolean prefersWrites() {
    return false;
  }

  @Override
  public Outcome send(int peer, Registration memory, long address, int bytes, int token)
      throws IOException {
    long result = send.call(peers.endpoint(peer), address, bytes, TAG, using(memory, 0), 0);
    return requests.add(result, "ucp_tag_send_nbx", token, false);
  }

  @Override
  public Outcome receive(Registration memory, long address, int bytes, int token)
      throws IOException {
    long result =
        receive.call(
            worker.handle, address, bytes, TAG, -1, using(memory, UCP_OP_ATTR_FLAG_NO_IMM_CMPL));
    return requests.add(result, "ucp_tag_recv_nbx", token, true);
  }

  @Override
  public Outcome read(
      RemoteRegion from, long offset, Registration memory, long address, long bytes, int token)
      throws IOException {
    return requests.add(
        access(get, (Remote) from, offset, memory, address, bytes), "ucp_get_nbx", token, false);
  }

  @Override
  public Outcome write(
      RemoteRegion to, long offset, Registration memory, long address, long bytes, int token)
      throws IOException {
    return requests.add(
        access(put, (Remote) to, offset, memory, address, bytes), "ucp_put_nbx", token, false);
  }

  private long access(
      CFunction function, Remote remote, long offset, Registration memory, long address, long bytes)
      throws IOException {
    if (remote.key == 0) {
      throw new IOException("the peer's region has been closed");
    }
    return function.call(
        peers.endpoint(remote.peer),
        address,
        bytes,
        remote.start + offset,
        remote.key,
        using(memory, 0));
  }

  private long using(Registration memory, long flags) {
    REQUEST_MASK.set(parameters, UCP_OP_ATTR_FIELD_MEMH | flags);
    REQUEST_MEMH.set(parameters, ((Local) memory).handle);
    return parameters;
  }

  @Override
  public Outcome flush(int peer, int token) throws IOException {
    REQUEST_MASK.set(parameters, 0);
    return requests.add(
        flush.call(peers.endpoint(peer), parameters, 0), "ucp_ep_flush_nbx", token, false);
  }

  @Override
  public Outcome writeWithNotice(
      RemoteRegion to,
      long offset,
      Registration memory,
      long address,
      int bytes,
      int notice,
      int token) {
    throw new UnsupportedOperationException("UCP has no write with a notice");
  }

  @Override
  public void progress(Listener listener) {
    requests.progress(listener);
  }

  @Override
  public void close() {
    if (arena.scope().isAlive()) {
      List.copyOf(remotes).forEach(Remote::close);
      peers.disconnectAll();
      requests.drain();
      worker.close(() -> List.copyOf(locals).forEach(Local::close));
      arena.close();
    }
  }
}
