/* The made-up GPUs that the doubles of the driver and of NCCL share. One lock guards it all. */
#include <cuda.h>
#include <stdbool.h>

#define MAX_GPUS 16

/* In the order of Doubles.Count. */
enum count {
  VIOLATIONS, ALLOCATIONS, PINS, STREAMS, EVENTS, COMMUNICATORS,
  BACKGROUND_COPIES, BLOCKING_COPIES, JOINS, KERNELS, ABORTS, COUNTS
};

/* In the order of Doubles.Fault. */
enum fault {
  BUSY, STALL, STALL_BROADCASTS, CONNECT, REFUSE, BREAK, HANG_IN_JOIN, REFUSE_JOIN, JOIN_ALONE, FAULTS
};

extern long counts[COUNTS];

/* An allocation, or pinned host memory. */
struct range {
  struct range *next;
  CUdeviceptr start;
  size_t bytes;
  char *contents;
  int gpu;   /* -1 on the host. */
  int users; /* Queued work that will touch it. */
};

struct work {
  struct work *next;
  bool (*try)(struct work *); /* Returns whether it is done. It is then freed. */
};

/* It runs nothing until somebody waits for it, and then no more than they wait for. */
struct CUstream_st {
  struct CUstream_st *next;
  int gpu;
  bool closed;
  struct work *first, *last;
  long queued, done;
};

/* Holds the lock to the end of the block. */
#define LOCKED __attribute__((cleanup(unlock))) int held = lock()
int lock(void);
void unlock(int *);
void pause_unlocked(void);

/* Reports what a real GPU might answer with a crash or wrong data, and returns the status. */
int violation(int status, const char *function, const char *what);

bool suffers(int gpu, enum fault);

/* Returns the GPU of this thread's context, or -1. */
int current_gpu(void);

/* Returns the range that holds all of some bytes, or NULL. */
struct range *range_of(CUdeviceptr start, size_t bytes);
char *contents_at(struct range *, CUdeviceptr);

/* Returns what a handle means in this thread's context, or NULL if nothing. */
CUstream stream_of(CUstream handle);
void enqueue(CUstream, struct work *);

/* Runs a stream's first so many pieces of work as far as it can, and returns whether all ran. */
bool run_until(CUstream, long position);
void wait_until(CUstream, long position);
