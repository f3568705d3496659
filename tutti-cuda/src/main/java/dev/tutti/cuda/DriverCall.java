package dev.tutti.cuda;

/**
 * The driver's functions that are used here. Each has its symbol, and the C types of its
 * parameters, which a test compares with cuda.h. All return a {@code CUresult}.
 */
enum DriverCall {
  INIT("cuInit", "unsigned"),
  VERSION("cuDriverGetVersion", "int *"),
  ERROR_TEXT("cuGetErrorString", "CUresult, const char **"),
  COUNT("cuDeviceGetCount", "int *"),
  DEVICE("cuDeviceGet", "CUdevice *, int"),
  NAME("cuDeviceGetName", "char *, int, CUdevice"),
  UUID("cuDeviceGetUuid_v2", "CUuuid *, CUdevice"),
  RETAIN("cuDevicePrimaryCtxRetain", "CUcontext *, CUdevice"),
  PUSH("cuCtxPushCurrent_v2", "CUcontext"),
  POP("cuCtxPopCurrent_v2", "CUcontext *"),
  ALLOCATE("cuMemAlloc_v2", "CUdeviceptr *, size_t"),
  FREE("cuMemFree_v2", "CUdeviceptr"),
  FILL("cuMemsetD8Async", "CUdeviceptr, unsigned char, size_t, CUstream"),
  ATTRIBUTE("cuPointerGetAttribute", "void *, CUpointer_attribute, CUdeviceptr"),
  PIN("cuMemHostRegister_v2", "void *, size_t, unsigned"),
  UNPIN("cuMemHostUnregister", "void *"),
  COPY("cuMemcpyAsync", "CUdeviceptr, CUdeviceptr, size_t, CUstream"),
  OPEN_STREAM("cuStreamCreate", "CUstream *, unsigned"),
  CLOSE_STREAM("cuStreamDestroy_v2", "CUstream"),
  SYNCHRONIZE("cuStreamSynchronize", "CUstream"),
  OPEN_EVENT("cuEventCreate", "CUevent *, unsigned"),
  CLOSE_EVENT("cuEventDestroy_v2", "CUevent"),
  RECORD("cuEventRecord", "CUevent, CUstream"),
  QUERY("cuEventQuery", "CUevent");

  final String symbol;
  final String parameters;

  DriverCall(String symbol, String parameters) {
    this.symbol = symbol;
    this.parameters = parameters;
  }
}
