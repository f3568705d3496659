package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.ncclAvg;
import static dev.tutti.cuda.Abi.ncclBfloat16;
import static dev.tutti.cuda.Abi.ncclFloat16;
import static dev.tutti.cuda.Abi.ncclFloat32;
import static dev.tutti.cuda.Abi.ncclFloat64;
import static dev.tutti.cuda.Abi.ncclInt32;
import static dev.tutti.cuda.Abi.ncclInt64;
import static dev.tutti.cuda.Abi.ncclInt8;
import static dev.tutti.cuda.Abi.ncclMax;
import static dev.tutti.cuda.Abi.ncclMin;
import static dev.tutti.cuda.Abi.ncclProd;
import static dev.tutti.cuda.Abi.ncclSum;
import static dev.tutti.cuda.Abi.ncclUint32;
import static dev.tutti.cuda.Abi.ncclUint64;
import static dev.tutti.cuda.Abi.ncclUint8;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.device.Order;
import java.util.Map;

/** Says each of Tutti's collectives in NCCL's calls. Those that only move data move bytes. */
record NcclCollectives(Nccl nccl, long comm, int rank, int ranks) {
  private static final int NONE = -1;
  private static final Map<ReduceOp, Integer> OPERATORS =
      Map.of(
          ReduceOp.SUM, ncclSum,
          ReduceOp.PRODUCT, ncclProd,
          ReduceOp.MIN, ncclMin,
          ReduceOp.MAX, ncclMax,
          ReduceOp.AVERAGE, ncclAvg);

  static boolean supports(Collective collective, DataType type, ReduceOp op) {
    return switch (collective) {
      case BARRIER, SCAN, EXCLUSIVE_SCAN -> false;
      case REDUCE, ALL_REDUCE, REDUCE_SCATTER, REDUCE_SCATTER_V ->
          code(type) != NONE && OPERATORS.containsKey(op);
      default -> true;
    };
  }

  private static int code(DataType type) {
    return switch (type) {
      case INT8 -> ncclInt8;
      case UINT8 -> ncclUint8;
      case INT16, UINT16 -> NONE;
      case INT32 -> ncclInt32;
      case UINT32 -> ncclUint32;
      case INT64 -> ncclInt64;
      case UINT64 -> ncclUint64;
      case FLOAT16 -> ncclFloat16;
      case BFLOAT16 -> ncclBfloat16;
      case FLOAT32 -> ncclFloat32;
      case FLOAT64 -> ncclFloat64;
    };
  }

  /** Queues a call on its stream. It waits for the other ranks if it has to connect to them. */
  void queue(Order order) {
    long in = order.in();
    long out = order.out();
    long bytes = order.blockBytes();
    long stream = order.stream();
    switch (order.collective()) {
      case ALL_REDUCE -> reduceToAll(NcclCall.ALL_REDUCE, order);
      case REDUCE_SCATTER -> reduceToAll(NcclCall.REDUCE_SCATTER, order);
      case REDUCE -> reduce(order, in, bytes, order.root());
      case BROADCAST -> {
        long data = in == 0 ? out : in;
        nccl.call(NcclCall.BROADCAST, data, data, bytes, ncclInt8, order.root(), comm, stream, 0);
      }
      case ALL_GATHER ->
          nccl.call(NcclCall.ALL_GATHER, in, out, bytes, ncclInt8, comm, stream, 0, 0);
      default -> queueGroup(order);
    }
  }

  private void reduceToAll(NcclCall call, Order order) {
    long count = order.blockBytes() / order.type().bytes();
    int type = code(order.type());
    nccl.call(call, order.in(), order.out(), count, type, code(order), comm, order.stream(), 0);
  }

  private void reduce(Order order, long in, long bytes, int root) {
    long count = bytes / order.type().bytes();
    int type = code(order.type());
    nccl.call(
        NcclCall.REDUCE, in, order.out(), count, type, code(order), root, comm, order.stream());
  }

  private static int code(Order order) {
    return OPERATORS.getOrDefault(order.op(), NONE);
  }

  private void queueGroup(Order order) {
    nccl.call(NcclCall.GROUP_START, 0, 0);
    try {
      for (int peer = 0; peer < ranks; peer++) {
        if (order.collective() != Collective.REDUCE_SCATTER_V) {
          exchange(order, peer);
        } else if (order.bytesFor(peer) > 0) {
          reduce(order, order.addressFor(peer), order.bytesFor(peer), peer);
        }
      }
    } finally {
      nccl.call(NcclCall.GROUP_END, 0, 0);
    }
  }

  private void exchange(Order order, int peer) {
    if (peer == rank && order.addressFor(peer) == order.addressFrom(peer)) {
      return; // In place, this rank's own block is already there.
    }
    transfer(NcclCall.SEND, order.addressFor(peer), order.bytesFor(peer), peer, order);
    transfer(NcclCall.RECEIVE, order.addressFrom(peer), order.bytesFrom(peer), peer, order);
  }

  private void transfer(NcclCall call, long address, long bytes, int peer, Order order) {
    if (bytes > 0) {
      nccl.call(call, address, bytes, ncclInt8, peer, comm, order.stream(), 0, 0);
    }
  }
}
