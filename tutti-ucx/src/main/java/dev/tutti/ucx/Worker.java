package dev.tutti.ucx;

import static dev.tutti.ucx.Abi.PARAMS_FEATURES;
import static dev.tutti.ucx.Abi.PARAMS_MASK;
import static dev.tutti.ucx.Abi.UCP_API_MAJOR;
import static dev.tutti.ucx.Abi.UCP_PARAM_FIELD_FEATURES;
import static dev.tutti.ucx.Abi.UCP_WORKER_PARAM_FIELD_THREAD_MODE;
import static dev.tutti.ucx.Abi.UCS_THREAD_MODE_SERIALIZED;
import static dev.tutti.ucx.Abi.WORKER_MASK;
import static dev.tutti.ucx.Abi.WORKER_THREAD_MODE;

import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Map;

/** A UCP context and its one worker. */
final class Worker {
  final long context;
  final long handle;
  final byte[] address;
  final String description;

  private final Ucp ucp;

  /**
   * Opens one.
   *
   * @param settings UCX's own, without their prefix
   */
  Worker(Ucp ucp, long features, Map<String, String> settings) throws IOException {
    this.ucp = ucp;
    description = ucp + (settings.containsKey("TLS") ? ", transports " + settings.get("TLS") : "");
    try (Arena arena = Arena.ofConfined()) {
      long result = CMemory.struct(arena);
      context = initialize(features, settings, arena);
      try {
        long parameters = CMemory.struct(arena);
        WORKER_MASK.set(parameters, UCP_WORKER_PARAM_FIELD_THREAD_MODE);
        WORKER_THREAD_MODE.set(parameters, UCS_THREAD_MODE_SERIALIZED);
        ucp.check("ucp_worker_create", context, parameters, result);
        handle = CMemory.word(result);
        long length = CMemory.struct(arena);
        ucp.check("ucp_worker_get_address", handle, result, length);
        address = CMemory.bytes(CMemory.word(result), CMemory.word(length));
        ucp.function("ucp_worker_release_address").invoke(handle, CMemory.word(result));
      } catch (IOException e) {
        ucp.function("ucp_cleanup").call(context);
        throw e;
      }
    } catch (IOException e) {
      throw new IOException(
          "%s: %s. Check UCX_TLS and UCX_NET_DEVICES against ucx_info -d."
              .formatted(description, e.getMessage()),
          e);
    }
  }

  private long initialize(long features, Map<String, String> settings, Arena arena)
      throws IOException {
    long result = CMemory.struct(arena);
    ucp.check("ucp_config_read", 0, 0, result);
    long configuration = CMemory.word(result);
    try {
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        ucp.check(
            "ucp_config_modify",
            configuration,
            arena.allocateFrom(setting.getKey()).address(),
            arena.allocateFrom(setting.getValue()).address());
      }
      long parameters = CMemory.struct(arena);
      PARAMS_MASK.set(parameters, UCP_PARAM_FIELD_FEATURES);
      PARAMS_FEATURES.set(parameters, features);
      ucp.check(
          "ucp_init_version", UCP_API_MAJOR, Ucp.OLDEST_MINOR, parameters, configuration, result);
      return CMemory.word(result);
    } finally {
      ucp.function("ucp_config_release").call(configuration);
    }
  }

  /** The worker goes first, which ends its use of memory. */
  void close(Runnable deregister) {
    ucp.function("ucp_worker_destroy").call(handle);
    deregister.run();
    ucp.function("ucp_cleanup").call(context);
  }
}
