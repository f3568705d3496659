/* A strict double of the CUDA driver. */
#define _GNU_SOURCE
#include "machine.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ADDRESS_SPACE (1UL << 40)
#define LARGEST_ALLOCATION (4UL << 30)
#define ALIGNMENT 512
#define JUNK 0xa5
#define MAX_CONTEXTS 8

#define REQUIRE(condition, status) \
  if (!(condition)) return violation(status, __func__, "needs " #condition)
#define IN_CONTEXT LOCKED; REQUIRE(current_gpu() >= 0, CUDA_ERROR_INVALID_CONTEXT)

struct CUctx_st { int gpu; struct CUstream_st default_stream; };
struct CUevent_st { int gpu; bool closed, polled; CUstream stream; long position; };

long counts[COUNTS];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long faults[FAULTS];
static int gpus;
static struct CUctx_st contexts[MAX_GPUS];
static struct range *ranges;
static CUstream streams;

/* Device addresses are reserved and never mapped, so the CPU faults on them. None is reused. */
static CUdeviceptr space, unused_space;

static __thread CUcontext stack[MAX_CONTEXTS];
static __thread int depth;

int lock(void) { return pthread_mutex_lock(&mutex); }
void unlock(int *held) { pthread_mutex_unlock(&mutex); }

void pause_unlocked(void) {
  unlock(NULL);
  usleep(100);
  lock();
}

int violation(int status, const char *function, const char *what) {
  counts[VIOLATIONS]++;
  fprintf(stderr, "GPU double: %s %s\n", function, what);
  return status;
}

long doubles_count(enum count which) { LOCKED; return counts[which]; }
void doubles_inflict(enum fault which, long gpu_bits) { LOCKED; faults[which] = gpu_bits; }
bool suffers(int gpu, enum fault which) { return faults[which] >> gpu & 1; }

/* Devices and contexts. */

CUresult cuInit(unsigned flags) {
  LOCKED;
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  if (!space) {
    const char *wanted = getenv("TUTTI_TEST_GPUS");
    gpus = wanted ? atoi(wanted) : 4;
    REQUIRE(gpus <= MAX_GPUS, CUDA_ERROR_INVALID_VALUE);
    void *reserved = mmap(NULL, ADDRESS_SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(reserved != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    space = unused_space = (CUdeviceptr) reserved;
    for (int gpu = 0; gpu < gpus; gpu++) {
      contexts[gpu] = (struct CUctx_st) {gpu, {.next = streams, .gpu = gpu}};
      streams = &contexts[gpu].default_stream;
    }
  }
  return gpus ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "refused by the double";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  LOCKED;
  REQUIRE(space, CUDA_ERROR_NOT_INITIALIZED);
  *count = gpus;
  return CUDA_SUCCESS;
}

/* A handle is not the ordinal, so that mixing them up shows. */
#define FIRST_HANDLE 100
#define REQUIRE_DEVICE(device) \
  LOCKED; REQUIRE(device >= FIRST_HANDLE && device < FIRST_HANDLE + gpus, CUDA_ERROR_INVALID_DEVICE)

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  REQUIRE_DEVICE(FIRST_HANDLE + ordinal);
  *device = FIRST_HANDLE + ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
  REQUIRE_DEVICE(device);
  snprintf(name, room, "Test double");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  REQUIRE_DEVICE(device);
  memset(uuid, device, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  REQUIRE_DEVICE(device);
  *context = &contexts[device - FIRST_HANDLE];
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (context < contexts || context >= contexts + gpus || depth == MAX_CONTEXTS) {
    LOCKED;
    return violation(CUDA_ERROR_INVALID_CONTEXT, __func__, "got no context, or too many");
  }
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  if (!depth) {
    LOCKED;
    return violation(CUDA_ERROR_INVALID_CONTEXT, __func__, "has nothing to pop");
  }
  depth--;
  if (context) *context = stack[depth];
  return CUDA_SUCCESS;
}

int current_gpu(void) { return depth ? stack[depth - 1]->gpu : -1; }

/* Streams and events. What is closed is never freed, so that a late use is seen. */

CUstream stream_of(CUstream handle) {
  if (!handle || handle == CU_STREAM_LEGACY) return &contexts[current_gpu()].default_stream;
  return handle->closed || handle->gpu != current_gpu() ? NULL : handle;
}

void enqueue(CUstream stream, struct work *work) {
  *(stream->first ? &stream->last->next : &stream->first) = work;
  stream->last = work;
  stream->queued++;
}

bool run_until(CUstream stream, long position) {
  if (stream == &contexts[stream->gpu].default_stream && suffers(stream->gpu, BUSY)) return false;
  while (stream->done < position && stream->first->try(stream->first)) {
    struct work *done = stream->first;
    stream->first = done->next;
    stream->done++;
    free(done);
  }
  return stream->done >= position;
}

void wait_until(CUstream stream, long position) {
  while (!run_until(stream, position)) pause_unlocked();
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
  *stream = malloc(sizeof **stream);
  **stream = (struct CUstream_st) {.next = streams, .gpu = current_gpu()};
  streams = *stream;
  counts[STREAMS]++;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  IN_CONTEXT;
  REQUIRE(stream_of(stream) == stream, CUDA_ERROR_INVALID_HANDLE);
  wait_until(stream, stream->queued);
  stream->closed = true;
  CUstream *link = &streams;
  while (*link != stream) link = &(*link)->next;
  *link = stream->next;
  counts[STREAMS]--;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  IN_CONTEXT;
  CUstream stream = stream_of(handle);
  REQUIRE(stream, CUDA_ERROR_INVALID_HANDLE);
  wait_until(stream, stream->queued);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_EVENT_DISABLE_TIMING, CUDA_ERROR_INVALID_VALUE);
  *event = malloc(sizeof **event);
  **event = (struct CUevent_st) {.gpu = current_gpu()};
  counts[EVENTS]++;
  return CUDA_SUCCESS;
}

#define REQUIRE_EVENT(event) \
  IN_CONTEXT; REQUIRE(event && !event->closed && event->gpu == current_gpu(), CUDA_ERROR_INVALID_HANDLE)

CUresult cuEventDestroy(CUevent event) {
  REQUIRE_EVENT(event);
  event->closed = true;
  counts[EVENTS]--;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  REQUIRE_EVENT(event);
  REQUIRE(stream_of(handle), CUDA_ERROR_INVALID_HANDLE);
  event->stream = stream_of(handle);
  event->position = event->stream->queued;
  event->polled = false;
  return CUDA_SUCCESS;
}

/* The first answer is always no, so that callers must come back unprompted. */
CUresult cuEventQuery(CUevent event) {
  REQUIRE_EVENT(event);
  REQUIRE(event->stream, CUDA_ERROR_INVALID_HANDLE);
  bool passed = event->polled && run_until(event->stream, event->position);
  event->polled = true;
  return passed ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

/* Memory. */

static struct range *overlapping(CUdeviceptr start, size_t bytes) {
  struct range *range = ranges;
  while (range && (start >= range->start + range->bytes || start + bytes <= range->start)) range = range->next;
  return range;
}

struct range *range_of(CUdeviceptr start, size_t bytes) {
  struct range *range = overlapping(start, bytes ? bytes : 1);
  return range && start >= range->start && start + bytes <= range->start + range->bytes ? range : NULL;
}

char *contents_at(struct range *range, CUdeviceptr address) {
  return range->contents + (address - range->start);
}

static void add_range(CUdeviceptr start, size_t bytes, char *contents, int gpu) {
  struct range *range = malloc(sizeof *range);
  *range = (struct range) {ranges, start, bytes, contents, gpu};
  ranges = range;
}

/* Like the driver, this waits for everything that is queued on the GPU. */
static void remove_range(struct range *range) {
  struct range **link = &ranges;
  while (*link != range) link = &(*link)->next;
  *link = range->next;
  for (CUstream stream = streams; stream; stream = stream->next) {
    if (stream->gpu == current_gpu()) wait_until(stream, stream->queued);
  }
  if (range->gpu >= 0) free(range->contents);
  counts[range->gpu >= 0 ? ALLOCATIONS : PINS]--;
  free(range);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  IN_CONTEXT;
  REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE);
  if (bytes > LARGEST_ALLOCATION) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = unused_space;
  unused_space += (bytes / ALIGNMENT + 2) * ALIGNMENT;
  add_range(*address, bytes, memset(malloc(bytes), JUNK, bytes), current_gpu());
  counts[ALLOCATIONS]++;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  IN_CONTEXT;
  struct range *range = range_of(address, 0);
  REQUIRE(range && range->start == address && range->gpu == current_gpu(), CUDA_ERROR_INVALID_VALUE);
  REQUIRE(range->users == 0, CUDA_ERROR_ILLEGAL_ADDRESS);
  remove_range(range);
  return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void *pages, size_t bytes, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_MEMHOSTREGISTER_PORTABLE && bytes > 0, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(((size_t) pages | bytes) % getpagesize() == 0, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(!overlapping((CUdeviceptr) pages, bytes), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  add_range((CUdeviceptr) pages, bytes, pages, -1);
  counts[PINS]++;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *pages) {
  IN_CONTEXT;
  struct range *range = range_of((CUdeviceptr) pages, 0);
  REQUIRE(range && range->contents == pages, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  REQUIRE(range->users == 0, CUDA_ERROR_ILLEGAL_ADDRESS);
  remove_range(range);
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  IN_CONTEXT;
  struct range *range = range_of(address, 1);
  if (!range) return CUDA_ERROR_INVALID_VALUE;
  if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
    *(unsigned *) value = range->gpu < 0 ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  } else {
    REQUIRE(attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CUDA_ERROR_NOT_SUPPORTED);
    *(int *) value = range->gpu < 0 ? 0 : range->gpu;
  }
  return CUDA_SUCCESS;
}

/* With no source, it fills. */
struct copy {
  struct work work;
  struct range *source, *target;
  CUdeviceptr from, to;
  size_t bytes;
  int filling;
};

static bool try_copy(struct work *work) {
  struct copy *copy = (struct copy *) work;
  if (copy->source) {
    memcpy(contents_at(copy->target, copy->to), contents_at(copy->source, copy->from), copy->bytes);
    copy->source->users--;
  } else {
    memset(contents_at(copy->target, copy->to), copy->filling, copy->bytes);
  }
  copy->target->users--;
  return true;
}

static CUresult queue_copy(CUstream stream, struct copy copy) {
  copy.work.try = try_copy;
  copy.target->users++;
  if (copy.source) copy.source->users++;
  enqueue(stream, memcpy(malloc(sizeof copy), &copy, sizeof copy));
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char filling, size_t bytes, CUstream handle) {
  IN_CONTEXT;
  struct range *target = range_of(to, bytes);
  REQUIRE(stream_of(handle), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(target && target->gpu == current_gpu(), CUDA_ERROR_INVALID_VALUE);
  return queue_copy(stream_of(handle), (struct copy) {.target = target, .to = to, .bytes = bytes, .filling = filling});
}

static bool is_pageable(CUdeviceptr address, size_t bytes) {
  return address && address - space >= ADDRESS_SPACE && !overlapping(address, bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
  IN_CONTEXT;
  CUstream stream = stream_of(handle);
  REQUIRE(stream, CUDA_ERROR_INVALID_HANDLE);
  if (!bytes) return CUDA_SUCCESS;
  bool blocks = is_pageable(from, bytes) || is_pageable(to, bytes);
  if (blocks) wait_until(stream, stream->queued);
  struct range *source = range_of(from, bytes), *target = range_of(to, bytes);
  REQUIRE(source || is_pageable(from, bytes), CUDA_ERROR_ILLEGAL_ADDRESS);
  REQUIRE(target || is_pageable(to, bytes), CUDA_ERROR_ILLEGAL_ADDRESS);
  REQUIRE(from + bytes <= to || to + bytes <= from, CUDA_ERROR_INVALID_VALUE);
  counts[blocks ? BLOCKING_COPIES : BACKGROUND_COPIES]++;
  if (blocks) {
    memcpy(target ? contents_at(target, to) : (void *) to, source ? contents_at(source, from) : (void *) from, bytes);
    return CUDA_SUCCESS;
  }
  return queue_copy(stream, (struct copy) {.source = source, .target = target, .from = from, .to = to, .bytes = bytes});
}
