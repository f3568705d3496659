/*
 * The calls that GpuPerf makes through Tutti, made from C on one GPU. It loads the libraries that
 * Tutti would, so it builds without them. Each line is a name, a size in bytes and microseconds.
 */
#include <cuda.h>
#include <dlfcn.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define BATCHES 21
#define COPY_BYTES (64 << 20)

#define TEXT(name) #name
#define BIND(library, name) typeof(name) *name = find(library, TEXT(name))
#define CHECK(call) do { int status = (call); if (status) fail(#call, status); } while (0)

/* Prints the median of the batches' times for one call. */
#define TIME(name, bytes, calls, ...)                          \
  do {                                                         \
    double times[BATCHES];                                     \
    for (int batch = 0; batch < BATCHES; batch++) {            \
      double start = micros();                                 \
      for (int call = 0; call < calls; call++) { __VA_ARGS__; } \
      times[batch] = (micros() - start) / calls;               \
    }                                                          \
    qsort(times, BATCHES, sizeof *times, ascending);           \
    printf("%s %d %f\n", name, bytes, times[BATCHES / 2]);     \
  } while (0)

static void fail(const char *what, int status) {
  fprintf(stderr, "nccl_perf: %s (status %d)\n", what, status);
  exit(1);
}

static void *load(const char *variable, const char *usual) {
  void *library = dlopen(getenv(variable) ? getenv(variable) : usual, RTLD_NOW);
  if (!library) {
    fprintf(stderr, "nccl_perf: %s. Put its path in %s.\n", dlerror(), variable);
    exit(1);
  }
  return library;
}

static void *find(void *library, const char *name) {
  void *function = dlsym(library, name);
  if (!function) fail(dlerror(), 1);
  return function;
}

static double micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  return (*(double *) a > *(double *) b) - (*(double *) a < *(double *) b);
}

int main(void) {
  void *driver = load("TUTTI_CUDA_LIBRARY", "libcuda.so.1");
  void *nccl = load("TUTTI_NCCL_LIBRARY", "libnccl.so.2");
  BIND(driver, cuInit); BIND(driver, cuDeviceGet); BIND(driver, cuDevicePrimaryCtxRetain);
  BIND(driver, cuCtxPushCurrent); BIND(driver, cuMemAlloc); BIND(driver, cuMemHostRegister);
  BIND(driver, cuMemcpyAsync); BIND(driver, cuStreamSynchronize);
  BIND(driver, cuEventCreate); BIND(driver, cuEventRecord); BIND(driver, cuEventQuery);
  BIND(nccl, ncclGetUniqueId); BIND(nccl, ncclCommInitRank); BIND(nccl, ncclAllReduce);
  BIND(nccl, ncclCommDestroy);

  CUdevice device;
  CUcontext context;
  CUdeviceptr in, out;
  CUevent event;
  ncclUniqueId id;
  ncclComm_t comm;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxPushCurrent(context));
  CHECK(cuMemAlloc(&in, COPY_BYTES));
  CHECK(cuMemAlloc(&out, COPY_BYTES));
  CHECK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  CHECK(ncclGetUniqueId(&id));
  CHECK(ncclCommInitRank(&comm, 1, id, 0));

  for (int bytes = 8; bytes <= 32768; bytes *= 64) {
#define ALL_REDUCE CHECK(ncclAllReduce((void *) in, (void *) out, bytes / 4, ncclFloat32, ncclSum, comm, NULL))
    TIME("synchronize", bytes, 1000, ALL_REDUCE; CHECK(cuStreamSynchronize(NULL)));
    TIME("poll", bytes, 1000, ALL_REDUCE; CHECK(cuEventRecord(event, NULL));
         while (cuEventQuery(event) == CUDA_ERROR_NOT_READY) {});
  }

  void *pinned = aligned_alloc(1 << 16, COPY_BYTES);
  CHECK(cuMemHostRegister(pinned, COPY_BYTES, CU_MEMHOSTREGISTER_PORTABLE));
  TIME("upload", COPY_BYTES, 1, CHECK(cuMemcpyAsync(in, (CUdeviceptr) pinned, COPY_BYTES, NULL));
       CHECK(cuStreamSynchronize(NULL)));
  CHECK(ncclCommDestroy(comm));
}
