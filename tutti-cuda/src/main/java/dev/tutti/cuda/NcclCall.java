package dev.tutti.cuda;

/**
 * NCCL's functions that are used here. Each has its symbol, and the C types of its parameters,
 * which a test compares with nccl.h. All but the two for errors return an {@code ncclResult_t}.
 */
enum NcclCall {
  VERSION("ncclGetVersion", "int *"),
  ERROR_TEXT("ncclGetErrorString", "ncclResult_t"),
  LAST_ERROR("ncclGetLastError", "ncclComm_t"),
  INVITE("ncclGetUniqueId", "ncclUniqueId *"),
  JOIN("ncclCommInitRank", "ncclComm_t *, int, ncclUniqueId, int"),
  STATE("ncclCommGetAsyncError", "ncclComm_t, ncclResult_t *"),
  /** Older versions lack it. */
  REVOKE("ncclCommRevoke", "ncclComm_t, int"),
  ABORT("ncclCommAbort", "ncclComm_t"),
  DESTROY("ncclCommDestroy", "ncclComm_t"),
  GROUP_START("ncclGroupStart", "void"),
  GROUP_END("ncclGroupEnd", "void"),
  ALL_REDUCE(
      "ncclAllReduce",
      "const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t"),
  REDUCE_SCATTER(
      "ncclReduceScatter",
      "const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t"),
  REDUCE(
      "ncclReduce",
      "const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, int, ncclComm_t, cudaStream_t"),
  BROADCAST(
      "ncclBroadcast",
      "const void *, void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t"),
  ALL_GATHER(
      "ncclAllGather", "const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t"),
  SEND("ncclSend", "const void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t"),
  RECEIVE("ncclRecv", "void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t");

  final String symbol;
  final String parameters;

  NcclCall(String symbol, String parameters) {
    this.symbol = symbol;
    this.parameters = parameters;
  }
}
