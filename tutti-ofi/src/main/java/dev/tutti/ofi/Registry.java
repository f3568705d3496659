package dev.tutti.ofi;

import static dev.tutti.ofi.Abi.DMABUF_BASE;
import static dev.tutti.ofi.Abi.DMABUF_FD;
import static dev.tutti.ofi.Abi.DMABUF_LEN;
import static dev.tutti.ofi.Abi.DMABUF_OFFSET;
import static dev.tutti.ofi.Abi.DOMAIN_MR_KEY_SIZE;
import static dev.tutti.ofi.Abi.DOMAIN_MR_MODE;
import static dev.tutti.ofi.Abi.FI_ENABLE;
import static dev.tutti.ofi.Abi.FI_ENOKEY;
import static dev.tutti.ofi.Abi.FI_GET_RAW_MR;
import static dev.tutti.ofi.Abi.FI_HMEM;
import static dev.tutti.ofi.Abi.FI_HMEM_CUDA;
import static dev.tutti.ofi.Abi.FI_HMEM_SYNAPSEAI;
import static dev.tutti.ofi.Abi.FI_HMEM_SYSTEM;
import static dev.tutti.ofi.Abi.FI_MAP_RAW_MR;
import static dev.tutti.ofi.Abi.FI_MR_DMABUF;
import static dev.tutti.ofi.Abi.FI_MR_ENDPOINT;
import static dev.tutti.ofi.Abi.FI_MR_PROV_KEY;
import static dev.tutti.ofi.Abi.FI_MR_RAW;
import static dev.tutti.ofi.Abi.FI_MR_VIRT_ADDR;
import static dev.tutti.ofi.Abi.FI_READ;
import static dev.tutti.ofi.Abi.FI_RECV;
import static dev.tutti.ofi.Abi.FI_REMOTE_READ;
import static dev.tutti.ofi.Abi.FI_REMOTE_WRITE;
import static dev.tutti.ofi.Abi.FI_SEND;
import static dev.tutti.ofi.Abi.FI_UNMAP_KEY;
import static dev.tutti.ofi.Abi.FI_WRITE;
import static dev.tutti.ofi.Abi.INFO_CAPS;
import static dev.tutti.ofi.Abi.IOVEC_BASE;
import static dev.tutti.ofi.Abi.IOVEC_LEN;
import static dev.tutti.ofi.Abi.MAP_BASE;
import static dev.tutti.ofi.Abi.MAP_KEY;
import static dev.tutti.ofi.Abi.MAP_KEY_SIZE;
import static dev.tutti.ofi.Abi.MAP_RAW_KEY;
import static dev.tutti.ofi.Abi.MR_ATTR_ACCESS;
import static dev.tutti.ofi.Abi.MR_ATTR_DEVICE;
import static dev.tutti.ofi.Abi.MR_ATTR_IFACE;
import static dev.tutti.ofi.Abi.MR_ATTR_IOV;
import static dev.tutti.ofi.Abi.MR_ATTR_IOV_COUNT;
import static dev.tutti.ofi.Abi.MR_ATTR_KEY;
import static dev.tutti.ofi.Abi.MR_DESC;
import static dev.tutti.ofi.Abi.MR_KEY;
import static dev.tutti.ofi.Abi.RAW_BASE;
import static dev.tutti.ofi.Abi.RAW_KEY;
import static dev.tutti.ofi.Abi.RAW_KEY_SIZE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.Residence;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One endpoint's registrations, made as its provider's modes ask.
 *
 * <pre>
 *   a key for peers:  | the address at which the region starts 8 | the provider's key |
 * </pre>
 */
final class Registry {
  private static final int KEY_TRIES = 100;

  /** A region of this process. */
  final class Local implements FabricEndpoint.Registration {
    final long descriptor;
    private final long region;
    private byte[] key = {};

    private Local(long region) {
      this.region = region;
      descriptor = MR_DESC.of(region);
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public void close() {
      if (locals.remove(this)) {
        Call.CLOSE.on(region, 0, 0, 0);
      }
    }
  }

  /** A region of a peer's. */
  final class Remote implements FabricEndpoint.RemoteRegion {
    final int peer;
    final long start;
    final long key;

    private Remote(int peer, long start, long key) {
      this.peer = peer;
      this.start = start;
      this.key = key;
    }

    @Override
    public void close() {
      if (mapped.remove(this)) {
        try (Arena arena = Arena.ofConfined()) {
          Call.CONTROL.on(
              resources.domain, FI_UNMAP_KEY, arena.allocateFrom(JAVA_LONG, key).address(), 0);
        }
      }
    }
  }

  private final Libfabric libfabric;
  private final Resources resources;
  private final long modes;
  private final long keyMask;
  private final boolean takesDevices;
  private final Set<Local> locals = new HashSet<>();
  private final Set<Remote> mapped = new HashSet<>();

  /** A key is all that stands between a stranger and a region, so it must be hard to guess. */
  private final SecureRandom random = new SecureRandom();

  Registry(Libfabric libfabric, Resources resources, Offer offer) {
    this.libfabric = libfabric;
    this.resources = resources;
    modes = offer.ofDomain(DOMAIN_MR_MODE);
    long keyBytes = offer.ofDomain(DOMAIN_MR_KEY_SIZE);
    keyMask = keyBytes <= 0 || keyBytes >= Long.BYTES ? Long.MAX_VALUE : (1L << (8 * keyBytes)) - 1;
    takesDevices = (INFO_CAPS.of(offer.info()) & FI_HMEM) != 0;
  }

  private boolean asks(long mode) {
    return (modes & mode) != 0;
  }

  Local register(long address, long bytes, Residence residence, boolean exposed)
      throws IOException {
    if (!takesDevices && (residence.kind() != Residence.Kind.HOST || residence.isDmaBuf())) {
      throw new IOException("this endpoint was not opened for device memory");
    }
    if (residence.isDmaBuf() && libfabric.version < Libfabric.LATEST) {
      throw new IOException("a dma-buf needs libfabric 1.20 or newer, and this is " + libfabric);
    }
    try (Arena arena = Arena.ofConfined()) {
      long attributes = describe(address, bytes, residence, arena);
      long access = FI_SEND | FI_RECV | FI_READ | FI_WRITE;
      MR_ATTR_ACCESS.set(attributes, exposed ? access | FI_REMOTE_READ | FI_REMOTE_WRITE : access);
      Local local = new Local(make(attributes, residence.isDmaBuf() ? FI_MR_DMABUF : 0, arena));
      locals.add(local);
      if (exposed) {
        local.key = keyOf(local.region, address, arena);
      }
      return local;
    }
  }

  private static long describe(long address, long bytes, Residence residence, Arena arena) {
    long range = CMemory.struct(arena);
    if (residence.isDmaBuf()) {
      DMABUF_FD.set(range, residence.descriptor());
      DMABUF_OFFSET.set(range, residence.offset());
      DMABUF_LEN.set(range, bytes);
      DMABUF_BASE.set(range, address - residence.offset());
    } else {
      IOVEC_BASE.set(range, address);
      IOVEC_LEN.set(range, bytes);
    }
    long attributes = CMemory.struct(arena);
    MR_ATTR_IOV.set(attributes, range);
    MR_ATTR_IOV_COUNT.set(attributes, 1);
    MR_ATTR_DEVICE.set(attributes, residence.device());
    MR_ATTR_IFACE.set(
        attributes,
        switch (residence.kind()) {
          case HOST -> FI_HMEM_SYSTEM;
          case CUDA -> FI_HMEM_CUDA;
          case GAUDI -> FI_HMEM_SYNAPSEAI;
        });
    return attributes;
  }

  /** A short key may be in use, in which case the provider says so and another is tried. */
  private long make(long attributes, long flags, Arena arena) throws IOException {
    long result = CMemory.struct(arena);
    int status = (int) -FI_ENOKEY;
    for (int tries = 0; tries < KEY_TRIES && status == -FI_ENOKEY; tries++) {
      MR_ATTR_KEY.set(attributes, asks(FI_MR_PROV_KEY) ? 0 : random.nextLong() & keyMask);
      status = Call.MR_REGATTR.on(resources.domain, attributes, flags, result);
    }
    libfabric.check(status, "fi_mr_regattr, which ulimit -l may limit");
    long region = CMemory.word(result);
    if (asks(FI_MR_ENDPOINT)) {
      status = Call.BIND.on(region, resources.endpoint, 0, 0);
      status = status < 0 ? status : Call.CONTROL.on(region, FI_ENABLE, 0, 0);
      if (status < 0) {
        Call.CLOSE.on(region, 0, 0, 0);
      }
      libfabric.check(status, "fi_mr_enable");
    }
    return region;
  }

  private byte[] keyOf(long region, long address, Arena arena) throws IOException {
    if (!asks(FI_MR_RAW)) {
      long start = asks(FI_MR_VIRT_ADDR) ? address : 0;
      return arena.allocateFrom(JAVA_LONG, start, MR_KEY.of(region)).toArray(JAVA_BYTE);
    }
    long key = CMemory.struct(arena);
    long size = arena.allocateFrom(JAVA_LONG, CMemory.STRUCT_BYTES - Long.BYTES).address();
    long request = CMemory.struct(arena);
    RAW_BASE.set(request, key);
    RAW_KEY.set(request, key + Long.BYTES);
    RAW_KEY_SIZE.set(request, size);
    libfabric.check(Call.CONTROL.on(region, FI_GET_RAW_MR, request, 0), "fi_mr_raw_attr");
    return CMemory.bytes(key, Long.BYTES + CMemory.word(size));
  }

  Remote reach(int peer, byte[] key) throws IOException {
    if (asks(FI_MR_RAW) ? key.length <= Long.BYTES : key.length != 2 * Long.BYTES) {
      throw new IOException("a region's key is not one of this provider's");
    }
    try (Arena arena = Arena.ofConfined()) {
      long copy = arena.allocateFrom(JAVA_BYTE, key).address();
      long start = CMemory.word(copy);
      if (!asks(FI_MR_RAW)) {
        return new Remote(peer, start, CMemory.word(copy + Long.BYTES));
      }
      long result = CMemory.struct(arena);
      long request = CMemory.struct(arena);
      MAP_BASE.set(request, start);
      MAP_RAW_KEY.set(request, copy + Long.BYTES);
      MAP_KEY_SIZE.set(request, key.length - Long.BYTES);
      MAP_KEY.set(request, result);
      libfabric.check(
          Call.CONTROL.on(resources.domain, FI_MAP_RAW_MR, request, 0), "fi_mr_map_raw");
      Remote remote = new Remote(peer, asks(FI_MR_VIRT_ADDR) ? start : 0, CMemory.word(result));
      mapped.add(remote);
      return remote;
    }
  }

  void closeAll() {
    List.copyOf(mapped).forEach(Remote::close);
    List.copyOf(locals).forEach(Local::close);
  }
}
