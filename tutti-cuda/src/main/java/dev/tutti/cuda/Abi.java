package dev.tutti.cuda;

/** The constants of cuda.h and nccl.h that are used here, under their C names. */
final class Abi {
  static final int CUDA_SUCCESS = 0;
  static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
  static final int CUDA_ERROR_NOT_READY = 600;
  static final int CU_EVENT_DISABLE_TIMING = 2;
  static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
  static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
  static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
  static final int CU_MEMORYTYPE_DEVICE = 2;
  static final int CU_STREAM_NON_BLOCKING = 1;
  static final long CU_STREAM_PER_THREAD = 2;

  static final int NCCL_UNIQUE_ID_BYTES = 128;

  static final int ncclSuccess = 0;
  static final int ncclInProgress = 7;

  static final int ncclSum = 0;
  static final int ncclProd = 1;
  static final int ncclMax = 2;
  static final int ncclMin = 3;
  static final int ncclAvg = 4;

  static final int ncclInt8 = 0;
  static final int ncclUint8 = 1;
  static final int ncclInt32 = 2;
  static final int ncclUint32 = 3;
  static final int ncclInt64 = 4;
  static final int ncclUint64 = 5;
  static final int ncclFloat16 = 6;
  static final int ncclFloat32 = 7;
  static final int ncclFloat64 = 8;
  static final int ncclBfloat16 = 9;

  private Abi() {}
}
