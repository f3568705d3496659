/*
 * A strict double of NCCL, for ranks that are threads of one process. A kernel posts a parcel to
 * each peer when its stream reaches it, and ends once it has a matching parcel from each. So one
 * that has no peer, or the wrong one, runs until it is aborted.
 */
#include "arithmetic.h"
#include "machine.h"
#include <stdlib.h>
#include <unistd.h>

#define MAX_TASKS (2 * MAX_GPUS)
#define REQUIRE(condition) \
  if (!(condition)) return violation(ncclInvalidUsage, __func__, "needs " #condition)

enum kind { ALL_REDUCE, REDUCE_SCATTER, REDUCE, BROADCAST, ALL_GATHER, SEND, RECEIVE };

struct task {
  enum kind kind;
  size_t count;
  ncclDataType_t type;
  ncclRedOp_t op;
  int rank; /* The root, or the peer. */
  CUdeviceptr in, out;
  size_t in_bytes, out_bytes;
  struct range *source, *target;
};

struct parcel { struct parcel *next; struct task task; char *contents; };

struct group {
  int ranks, joined;
  bool clash;
  ncclComm_t members[MAX_GPUS];
  struct parcel *mail[MAX_GPUS][MAX_GPUS]; /* By sender and receiver. */
};

struct invitation { pid_t process; struct group *group; char filling; };

struct ncclComm {
  struct group *group;
  int rank, gpu;
  bool revoked, ended;
  CUstream stream; /* Where its latest kernel is. */
  long position;
};

struct kernel {
  struct work work;
  ncclComm_t comm;
  CUstream stream, earlier_stream;
  long earlier_position;
  bool posted;
  int tasks, done;
  struct task task[];
};

/* What this thread has called since ncclGroupStart. */
static __thread struct { int depth, tasks; ncclComm_t comm; CUstream stream; struct task task[MAX_TASKS]; } batch;

ncclResult_t ncclGetVersion(int *version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError ? "remote process exited or there was a network error"
      : result == ncclSystemError ? "unhandled system error" : "invalid usage";
}

const char *ncclGetLastError(ncclComm_t comm) { return "The double says so."; }

/* Communicators. None is freed, so that a late use is seen. */

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  struct invitation invitation = {getpid(), calloc(1, sizeof(struct group))};
  memset(id, 'T', sizeof *id);
  memcpy(id, &invitation, offsetof(struct invitation, filling));
  return ncclSuccess;
}

static void admit(struct group *group, ncclComm_t comm) {
  for (int rank = 0; rank < group->ranks; rank++) {
    group->clash |= group->members[rank] && group->members[rank]->gpu == comm->gpu;
  }
  group->members[comm->rank] = comm;
  group->joined++;
  counts[JOINS]++;
}

ncclResult_t ncclCommInitRank(ncclComm_t *result, int ranks, ncclUniqueId id, int rank) {
  LOCKED;
  int gpu = current_gpu();
  struct invitation invitation;
  memcpy(&invitation, &id, sizeof invitation);
  REQUIRE(gpu >= 0 && rank >= 0 && rank < ranks && ranks <= MAX_GPUS);
  REQUIRE(id.internal[NCCL_UNIQUE_ID_BYTES - 1] == 'T');
  if (suffers(gpu, REFUSE_JOIN)) return ncclSystemError;
  bool alone = suffers(gpu, JOIN_ALONE);
  REQUIRE(alone || invitation.process == getpid());
  struct group *group = alone ? calloc(1, sizeof *group) : invitation.group;
  REQUIRE(!group->members[rank] && (!group->joined || group->ranks == ranks));
  ncclComm_t comm = malloc(sizeof *comm);
  *comm = (struct ncclComm) {group, rank, gpu};
  group->ranks = ranks;
  admit(group, comm);
  while ((!alone && group->joined < ranks) || suffers(gpu, HANG_IN_JOIN)) pause_unlocked();
  REQUIRE(!group->clash);
  counts[COMMUNICATORS]++;
  *result = comm;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *state) {
  LOCKED;
  REQUIRE(comm && !comm->ended);
  *state = suffers(comm->gpu, BREAK) ? ncclRemoteError : ncclSuccess;
  return ncclSuccess;
}

static ncclResult_t end(ncclComm_t comm, bool aborts) {
  LOCKED;
  REQUIRE(comm && (!comm->ended || (aborts && comm->revoked)));
  comm->revoked = false;
  comm->ended = aborts;
  if (comm->stream) wait_until(comm->stream, comm->position);
  comm->ended = true;
  counts[ABORTS] += aborts;
  counts[COMMUNICATORS]--;
  return ncclSuccess;
}

ncclResult_t ncclCommRevoke(ncclComm_t comm, int flags) {
  LOCKED;
  REQUIRE(comm && !comm->ended && flags == 0);
  comm->ended = comm->revoked = true;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) { return end(comm, true); }
ncclResult_t ncclCommDestroy(ncclComm_t comm) { return end(comm, false); }

/* Kernels. */

static size_t block_bytes(struct task *task) { return task->count * WIDTHS[task->type]; }

static void post(ncclComm_t comm, struct task *task, int peer) {
  struct parcel **link = &comm->group->mail[comm->rank][peer];
  while (*link) link = &(*link)->next;
  *link = malloc(sizeof **link);
  **link = (struct parcel) {.task = *task};
  if (task->source) {
    size_t bytes = block_bytes(task), start = task->kind == REDUCE_SCATTER ? peer * bytes : 0;
    (*link)->contents = memcpy(malloc(bytes), contents_at(task->source, task->in + start), bytes);
  }
}

static bool has_come(ncclComm_t comm, struct task *own, int peer) {
  struct parcel *parcel = comm->group->mail[peer][comm->rank];
  if (!parcel) return false;
  struct task *theirs = &parcel->task;
  if (own->kind == RECEIVE) return theirs->kind == SEND && block_bytes(theirs) == block_bytes(own);
  return theirs->kind == own->kind && theirs->count == own->count && theirs->type == own->type
      && theirs->op == own->op && theirs->rank == own->rank;
}

static bool try_task(ncclComm_t comm, struct task *task) {
  int first = task->kind == RECEIVE ? task->rank : 0;
  int limit = task->kind == RECEIVE ? first + 1 : task->kind == SEND ? 0 : comm->group->ranks;
  char *inputs[MAX_GPUS];
  for (int peer = first; peer < limit; peer++) {
    if (!has_come(comm, task, peer)) return false;
    inputs[peer] = comm->group->mail[peer][comm->rank]->contents;
  }
  char *out = task->target ? contents_at(task->target, task->out) : NULL;
  size_t bytes = block_bytes(task);
  if (task->kind == ALL_GATHER) {
    for (int peer = 0; peer < limit; peer++) memcpy(out + peer * bytes, inputs[peer], bytes);
  } else if (task->kind == BROADCAST || task->kind == RECEIVE) {
    memcpy(out, inputs[task->rank], bytes);
  } else if (out) {
    reduce(inputs, limit, out, task->count, task->type, task->op);
  }
  for (int peer = first; peer < limit; peer++) {
    struct parcel **box = &comm->group->mail[peer][comm->rank], *taken = *box;
    *box = taken->next;
    free(taken->contents);
    free(taken);
  }
  return true;
}

static void post_all(struct kernel *kernel) {
  for (struct task *task = kernel->task; task < kernel->task + kernel->tasks; task++) {
    for (int peer = 0; peer < kernel->comm->group->ranks; peer++) {
      if (task->kind < SEND || (task->kind == SEND && peer == task->rank)) post(kernel->comm, task, peer);
    }
  }
  kernel->posted = true;
}

static bool try_tasks(struct kernel *kernel) {
  ncclComm_t comm = kernel->comm;
  if (suffers(comm->gpu, STALL) || suffers(comm->gpu, BREAK)) return false;
  if (suffers(comm->gpu, STALL_BROADCASTS) && kernel->task->kind == BROADCAST) return false;
  if (!kernel->posted) post_all(kernel);
  while (kernel->done < kernel->tasks && try_task(comm, &kernel->task[kernel->done])) kernel->done++;
  for (struct task *task = kernel->task; task < kernel->task + kernel->tasks; task++) {
    struct parcel *untaken = task->kind == SEND ? comm->group->mail[comm->rank][task->rank] : NULL;
    if (untaken && untaken->task.kind == SEND) return false;
  }
  return kernel->done == kernel->tasks;
}

static void count_uses(struct kernel *kernel, int change) {
  for (struct task *task = kernel->task; task < kernel->task + kernel->tasks; task++) {
    if (task->source) task->source->users += change;
    if (task->target) task->target->users += change;
  }
}

/* A communicator's kernels run in the order of their calls, whatever their streams. */
static bool try_kernel(struct work *work) {
  struct kernel *kernel = (struct kernel *) work;
  if (kernel->earlier_stream && !run_until(kernel->earlier_stream, kernel->earlier_position)) return false;
  if (!kernel->comm->ended && !try_tasks(kernel)) return false;
  count_uses(kernel, -1);
  return true;
}

/* Calls. */

static bool overlap(struct task *reader, struct task *writer) {
  return reader->source && writer->target && reader->in < writer->out + writer->out_bytes
      && writer->out < reader->in + reader->in_bytes;
}

static bool is_in_place(struct task *task, int rank) {
  size_t own = rank * block_bytes(task);
  return task->in + (task->kind == REDUCE_SCATTER ? own : 0) == task->out + (task->kind == ALL_GATHER ? own : 0);
}

static ncclResult_t launch(int tasks) {
  ncclComm_t comm = batch.comm;
  for (struct task *reader = batch.task; reader < batch.task + tasks; reader++) {
    for (struct task *writer = batch.task; writer < batch.task + tasks; writer++) {
      REQUIRE(!overlap(reader, writer) || (reader == writer && is_in_place(reader, comm->rank)));
    }
  }
  while (suffers(comm->gpu, CONNECT) && !comm->ended) pause_unlocked();
  if (comm->ended || suffers(comm->gpu, REFUSE)) return ncclSystemError;
  struct kernel *kernel = malloc(sizeof *kernel + tasks * sizeof(struct task));
  *kernel = (struct kernel) {{.try = try_kernel}, comm, batch.stream, comm->stream, comm->position, .tasks = tasks};
  memcpy(kernel->task, batch.task, tasks * sizeof(struct task));
  count_uses(kernel, 1);
  enqueue(batch.stream, &kernel->work);
  comm->stream = batch.stream;
  comm->position = batch.stream->queued;
  counts[KERNELS]++;
  return ncclSuccess;
}

static ncclResult_t launch_unless_grouped(void) {
  int tasks = batch.tasks;
  if (batch.depth || !tasks) return ncclSuccess;
  batch.tasks = 0;
  return launch(tasks);
}

ncclResult_t ncclGroupStart(void) {
  batch.depth++;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void) {
  LOCKED;
  REQUIRE(batch.depth > 0);
  batch.depth--;
  return launch_unless_grouped();
}

static ncclResult_t call(struct task task, const void *in, void *out, ncclComm_t comm, CUstream handle) {
  LOCKED;
  if (comm && comm->revoked) return ncclInvalidUsage; /* Revoking frees nothing, so this is safe. */
  REQUIRE(comm && !comm->ended && current_gpu() == comm->gpu && stream_of(handle));
  REQUIRE(batch.tasks < MAX_TASKS && (!batch.tasks || (batch.comm == comm && batch.stream == stream_of(handle))));
  REQUIRE(task.count > 0 && task.type <= ncclBfloat16 && task.op <= ncclAvg);
  REQUIRE(task.rank >= 0 && task.rank < comm->group->ranks);
  bool is_root = task.rank == comm->rank;
  task.in = (CUdeviceptr) in;
  task.out = (CUdeviceptr) out;
  task.in_bytes = block_bytes(&task) * (task.kind == REDUCE_SCATTER ? comm->group->ranks : 1);
  task.out_bytes = block_bytes(&task) * (task.kind == ALL_GATHER ? comm->group->ranks : 1);
  if (task.kind != RECEIVE && (task.kind != BROADCAST || is_root)) {
    task.source = range_of(task.in, task.in_bytes);
    REQUIRE(task.source && task.source->gpu == comm->gpu && task.in % WIDTHS[task.type] == 0);
  }
  if (task.kind != SEND && (task.kind != REDUCE || is_root)) {
    task.target = range_of(task.out, task.out_bytes);
    REQUIRE(task.target && task.target->gpu == comm->gpu && task.out % WIDTHS[task.type] == 0);
  }
  batch.comm = comm;
  batch.stream = stream_of(handle);
  batch.task[batch.tasks++] = task;
  return launch_unless_grouped();
}

ncclResult_t ncclAllReduce(const void *in, void *out, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
  return call((struct task) {ALL_REDUCE, count, type, op}, in, out, comm, stream);
}

ncclResult_t ncclReduceScatter(const void *in, void *out, size_t count, ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t comm, cudaStream_t stream) {
  return call((struct task) {REDUCE_SCATTER, count, type, op}, in, out, comm, stream);
}

ncclResult_t ncclReduce(const void *in, void *out, size_t count, ncclDataType_t type, ncclRedOp_t op, int root,
                        ncclComm_t comm, cudaStream_t stream) {
  return call((struct task) {REDUCE, count, type, op, root}, in, out, comm, stream);
}

ncclResult_t ncclBroadcast(const void *in, void *out, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  return call((struct task) {BROADCAST, count, type, .rank = root}, in, out, comm, stream);
}

ncclResult_t ncclAllGather(const void *in, void *out, size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
  return call((struct task) {ALL_GATHER, count, type}, in, out, comm, stream);
}

ncclResult_t ncclSend(const void *in, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return call((struct task) {SEND, count, type, .rank = peer}, in, NULL, comm, stream);
}

ncclResult_t ncclRecv(void *out, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return call((struct task) {RECEIVE, count, type, .rank = peer}, NULL, out, comm, stream);
}
