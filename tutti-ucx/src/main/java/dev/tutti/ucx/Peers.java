package dev.tutti.ucx;

import static dev.tutti.ucx.Abi.EP_ADDRESS;
import static dev.tutti.ucx.Abi.EP_ERR_ARGUMENT;
import static dev.tutti.ucx.Abi.EP_ERR_CALLBACK;
import static dev.tutti.ucx.Abi.EP_ERR_MODE;
import static dev.tutti.ucx.Abi.EP_MASK;
import static dev.tutti.ucx.Abi.REQUEST_FLAGS;
import static dev.tutti.ucx.Abi.REQUEST_MASK;
import static dev.tutti.ucx.Abi.UCP_EP_CLOSE_FLAG_FORCE;
import static dev.tutti.ucx.Abi.UCP_EP_PARAM_FIELD_ERR_HANDLER;
import static dev.tutti.ucx.Abi.UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
import static dev.tutti.ucx.Abi.UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
import static dev.tutti.ucx.Abi.UCP_ERR_HANDLING_MODE_PEER;
import static dev.tutti.ucx.Abi.UCP_OP_ATTR_FIELD_FLAGS;
import static dev.tutti.ucx.Abi.UCS_OK;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A worker's endpoints, with peer-failure reporting on. */
final class Peers {
  private final Ucp ucp;
  private final Worker worker;
  private final Requests requests;
  private final long closing;
  private final long callback;

  /** Zero where there is none. */
  private long[] endpoints = {};

  private byte[] failures = {};

  Peers(Ucp ucp, Worker worker, Requests requests, Arena arena) {
    this.ucp = ucp;
    this.worker = worker;
    this.requests = requests;
    closing = CMemory.struct(arena);
    REQUEST_MASK.set(closing, UCP_OP_ATTR_FIELD_FLAGS);
    REQUEST_FLAGS.set(closing, UCP_EP_CLOSE_FLAG_FORCE);
    FunctionDescriptor signature = FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_BYTE);
    try {
      MethodHandle target =
          MethodHandles.lookup().bind(this, "onFailure", signature.toMethodType());
      callback = Linker.nativeLinker().upcallStub(target, signature, arena).address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("onFailure does not match its signature", e);
    }
  }

  /** UCX calls this from within its progress. An exception here would end the JVM. */
  @SuppressWarnings("UnusedMethod")
  private void onFailure(long peer, long endpoint, byte status) {
    if (endpoints[(int) peer] == endpoint) {
      failures[(int) peer] = status;
    }
  }

  int connect(byte[] address) throws IOException {
    int peer = 0;
    while (peer < endpoints.length && endpoints[peer] != 0) {
      peer++;
    }
    if (peer == endpoints.length) {
      endpoints = Arrays.copyOf(endpoints, 2 * peer + 1);
      failures = Arrays.copyOf(failures, endpoints.length);
    }
    try (Arena arena = Arena.ofConfined()) {
      long parameters = CMemory.struct(arena);
      EP_MASK.set(
          parameters,
          UCP_EP_PARAM_FIELD_REMOTE_ADDRESS
              | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE
              | UCP_EP_PARAM_FIELD_ERR_HANDLER);
      EP_ADDRESS.set(parameters, arena.allocateFrom(JAVA_BYTE, address).address());
      EP_ERR_MODE.set(parameters, UCP_ERR_HANDLING_MODE_PEER);
      EP_ERR_CALLBACK.set(parameters, callback);
      EP_ERR_ARGUMENT.set(parameters, peer);
      long result = CMemory.struct(arena);
      ucp.check("ucp_ep_create", worker.handle, parameters, result);
      endpoints[peer] = CMemory.word(result);
      failures[peer] = 0;
      return peer;
    }
  }

  /** Returns a peer's endpoint, unless it has failed or gone. */
  long endpoint(int peer) throws IOException {
    if (failures[peer] != UCS_OK) {
      throw new IOException(ucp.describe(failures[peer]));
    }
    if (endpoints[peer] == 0) {
      throw new IOException("the peer has been disconnected");
    }
    return endpoints[peer];
  }

  void disconnect(int peer) {
    if (endpoints[peer] != 0) {
      requests.addUnreported(ucp.function("ucp_ep_close_nbx").invoke(endpoints[peer], closing));
      endpoints[peer] = 0;
    }
  }

  void disconnectAll() {
    IntStream.range(0, endpoints.length).forEach(this::disconnect);
  }
}
