/*
 * Stands in front of the real libfabric, and makes its tcp provider as demanding as any hardware's:
 * local descriptors, virtual addresses, keys of its own, regions bound to the endpoint, contexts,
 * notices that take a receive, small limits, and FI_EAGAIN at random. Under the provider name
 * "strict-raw" it demands raw keys too. As "cxi" it has completion data but no fi_writedata, like
 * Slingshot's. Whatever breaks a demand is counted and gets FI_EINVAL.
 *
 * A key is the address of its region's record, so all peers must be threads of one process.
 */
#include <dlfcn.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODES (FI_CONTEXT2 | FI_RX_CQ_DATA)
#define MR_MODES (FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT)
#define MAX_BYTES 200000
#define INJECT_BYTES 60
#define RAW_KEY_BYTES 24
#define DMABUF (1ULL << 40)
#define IN_USE ((void *)0x5717c7)
#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libfabric.so.1", RTLD_NOW), #name))
#define DEMAND(met) \
  if (!(met)) return fprintf(stderr, "strict: %s breaks %s\n", __func__, #met), violations++, -FI_EINVAL
#define SOMETIMES_BUSY if (rand() % 8 == 0) return refusals++, -FI_EAGAIN

_Atomic long violations, refusals, injects, notices, raw_keys, open_regions;
long last_iface, last_device, last_descriptor, last_address;

struct port {
  int raw, cxi;
  void *spare_receive;
};
struct region {
  struct fid_mr mr;
  struct fid_mr *real;
  struct port *port;
  uint64_t start, bytes, access;
  int bound, enabled;
};

static char *real_name;
static struct fi_ops_fabric real_fabric, fabric_ops;
static struct fi_ops_domain real_domain, domain_ops;
static struct fi_ops real_fid, fid_ops;
static struct fi_ops_mr real_mr, mr_ops;
static struct fi_ops_cq real_cq, cq_ops;
static struct fi_ops_msg real_msg, msg_ops;
static struct fi_ops_rma real_rma, rma_ops;

static int holds(struct region *region, uint64_t start, size_t bytes, uint64_t access) {
  return region && region->enabled && (region->access & access) && bytes <= MAX_BYTES &&
         start >= region->start && start + bytes <= region->start + region->bytes;
}

static int is_free(struct fi_context2 *context) { return context && context->internal[7] != IN_USE; }

static ssize_t occupy(struct fi_context2 *context, ssize_t status) {
  for (int word = 0; status == 0 && word < 8; word++) context->internal[word] = IN_USE;
  return status;
}

static ssize_t on_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t to) {
  DEMAND(len <= INJECT_BYTES);
  SOMETIMES_BUSY;
  injects++;
  return real_msg.inject(ep, buf, len, to);
}

static ssize_t on_send(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t to, void *context) {
  DEMAND(holds(desc, (uint64_t)buf, len, FI_SEND) && is_free(context));
  SOMETIMES_BUSY;
  return occupy(context, real_msg.send(ep, buf, len, NULL, to, context));
}

static ssize_t on_recv(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t from, void *context) {
  struct port *port = ep->fid.context;
  DEMAND(holds(desc, (uint64_t)buf, len, FI_RECV) && is_free(context));
  SOMETIMES_BUSY;
  if (port->spare_receive) return occupy(context, real_msg.recv(ep, buf, len, NULL, from, context));
  port->spare_receive = context;
  return occupy(context, 0);
}

#define CHECK_RMA(local, remote) \
  DEMAND(key != FI_KEY_NOTAVAIL); \
  struct region *far = (struct region *)key; \
  DEMAND(holds(desc, (uint64_t)buf, len, local) && holds(far, at, len, remote) && is_free(context)); \
  SOMETIMES_BUSY

static ssize_t on_read(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t peer, uint64_t at,
                       uint64_t key, void *context) {
  CHECK_RMA(FI_READ, FI_REMOTE_READ);
  return occupy(context, real_rma.read(ep, buf, len, NULL, peer, at - far->start, key, context));
}

static ssize_t on_write(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t peer, uint64_t at,
                        uint64_t key, void *context) {
  CHECK_RMA(FI_WRITE, FI_REMOTE_WRITE);
  return occupy(context, real_rma.write(ep, buf, len, NULL, peer, at - far->start, key, context));
}

static ssize_t on_writedata(struct fid_ep *ep, const void *buf, size_t len, void *desc, uint64_t data,
                            fi_addr_t peer, uint64_t at, uint64_t key, void *context) {
  DEMAND(!((struct port *)ep->fid.context)->cxi);
  CHECK_RMA(FI_WRITE, FI_REMOTE_WRITE);
  return occupy(context, real_rma.writedata(ep, buf, len, NULL, data, peer, at - far->start, key, context));
}

/* It reads one entry at a time, so that a notice nearly always finds a receive to take. */
static ssize_t on_cq_read(struct fid_cq *cq, void *buf, size_t count) {
  struct port *port = cq->fid.context;
  struct fi_cq_data_entry *entry = buf;
  ssize_t read = real_cq.read(cq, buf, count ? 1 : 0);
  if (read == 1 && (entry->flags & FI_REMOTE_WRITE)) {
    entry->op_context = port->spare_receive;
    port->spare_receive = NULL;
    notices++;
  }
  if (read == 1 && entry->op_context) memset(entry->op_context, 0, sizeof(struct fi_context2));
  return read;
}

static ssize_t on_cq_readerr(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags) {
  ssize_t read = real_cq.readerr(cq, entry, flags);
  if (read == 1 && entry->op_context) memset(entry->op_context, 0, sizeof(struct fi_context2));
  return read;
}

/* The record stays, since a peer may still hold its address as a key. */
static int on_region_close(struct fid *fid) {
  open_regions--;
  return fi_close(&((struct region *)fid)->real->fid);
}

static int on_region_bind(struct fid *fid, struct fid *to, uint64_t flags) {
  struct region *region = (struct region *)fid;
  DEMAND(to->fclass == FI_CLASS_EP && to->context == region->port && flags == 0);
  region->bound = 1;
  return 0;
}

static int on_region_control(struct fid *fid, int command, void *argument) {
  struct region *region = (struct region *)fid;
  if (command == FI_ENABLE) {
    DEMAND(region->bound);
    region->enabled = 1;
    region->mr.key = region->port->raw ? FI_KEY_NOTAVAIL : (uint64_t)region;
    return 0;
  }
  struct fi_mr_raw_attr *raw = argument;
  DEMAND(command == FI_GET_RAW_MR && region->enabled && *raw->key_size >= RAW_KEY_BYTES);
  *raw->base_addr = region->start;
  *raw->key_size = RAW_KEY_BYTES;
  memcpy(raw->raw_key + RAW_KEY_BYTES - sizeof region, &region, sizeof region);
  return 0;
}

static struct fi_ops region_ops = {sizeof region_ops, on_region_close, on_region_bind, on_region_control};

static int on_regattr(struct fid *domain, const struct fi_mr_attr *attr, uint64_t flags, struct fid_mr **mr) {
  const struct { int fd; uint64_t offset; size_t len; char *base; } *dmabuf = (void *)attr->mr_iov;
  struct iovec range = flags & DMABUF ? (struct iovec){dmabuf->base + dmabuf->offset, dmabuf->len} : *attr->mr_iov;
  struct region *region = malloc(sizeof *region);
  *region = (struct region){.mr = {{FI_CLASS_MR, NULL, &region_ops}, region, FI_KEY_NOTAVAIL},
                            .port = domain->context,
                            .start = (uint64_t)range.iov_base,
                            .bytes = range.iov_len,
                            .access = attr->access};
  last_iface = attr->iface;
  last_device = attr->device.cuda;
  last_descriptor = flags & DMABUF ? dmabuf->fd : -1;
  last_address = region->start;
  open_regions++;
  *mr = &region->mr;
  struct fi_mr_attr plain = {&range, 1, attr->access, 0, (uint64_t)region};
  return real_mr.regattr(domain, &plain, 0, &region->real);
}

static int on_domain_control(struct fid *fid, int command, void *argument) {
  struct fi_mr_map_raw *map = argument;
  if (command == FI_UNMAP_KEY) return 0;
  DEMAND(command == FI_MAP_RAW_MR && map->key_size == RAW_KEY_BYTES);
  memcpy(map->key, map->raw_key + RAW_KEY_BYTES - sizeof *map->key, sizeof *map->key);
  raw_keys++;
  return 0;
}

static int is_cxi(const struct fi_fabric_attr *attr) { return !strcmp(attr->prov_name, "cxi"); }

static struct fi_info *lenient(struct fi_info *info) {
  struct fi_info *copy = fi_dupinfo(info);
  if (is_cxi(copy->fabric_attr)) copy->fabric_attr->prov_name = real_name;
  copy->mode = 0;
  copy->caps &= ~FI_HMEM;
  copy->domain_attr->mr_mode = 0;
  return copy;
}

/* Points an object at a copy of its table, with one or more entries replaced. */
#define INTERPOSE(table, real, copy, changes) \
  if (!copy.size) real = copy = *table, changes; \
  table = &copy

static int on_cq_open(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq, void *context) {
  DEMAND(attr->format == FI_CQ_FORMAT_DATA);
  int status = real_domain.cq_open(domain, attr, cq, domain->fid.context);
  if (status) return status;
  INTERPOSE((*cq)->ops, real_cq, cq_ops, (cq_ops.read = on_cq_read, cq_ops.readerr = on_cq_readerr));
  return 0;
}

static int on_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep, void *context) {
  int status = real_domain.endpoint(domain, lenient(info), ep, domain->fid.context);
  if (status) return status;
  INTERPOSE((*ep)->msg, real_msg, msg_ops,
            (msg_ops.send = on_send, msg_ops.recv = on_recv, msg_ops.inject = on_inject));
  INTERPOSE((*ep)->rma, real_rma, rma_ops,
            (rma_ops.read = on_read, rma_ops.write = on_write, rma_ops.writedata = on_writedata));
  return 0;
}

static int on_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain, void *context) {
  struct port *port = calloc(1, sizeof *port);
  port->cxi = is_cxi(info->fabric_attr);
  port->raw = info->domain_attr->mr_mode & FI_MR_RAW;
  int status = real_fabric.domain(fabric, lenient(info), domain, port);
  if (status) return status;
  INTERPOSE((*domain)->ops, real_domain, domain_ops,
            (domain_ops.cq_open = on_cq_open, domain_ops.endpoint = on_endpoint));
  INTERPOSE((*domain)->mr, real_mr, mr_ops, mr_ops.regattr = on_regattr);
  INTERPOSE((*domain)->fid.ops, real_fid, fid_ops, fid_ops.control = on_domain_control);
  return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context) {
  struct fi_fabric_attr real = *attr;
  if (is_cxi(attr)) real.prov_name = real_name;
  int status = REAL(fi_fabric)(&real, fabric, context);
  if (status) return status;
  INTERPOSE((*fabric)->ops, real_fabric, fabric_ops, fabric_ops.domain = on_domain);
  return 0;
}

uint32_t fi_version(void) { return FI_VERSION(1, 20); }

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **found) {
  int mr_modes = MR_MODES | (strcmp(hints->fabric_attr->prov_name, "strict-raw") ? 0 : FI_MR_RAW);
  DEMAND((hints->mode & MODES) == MODES && (hints->domain_attr->mr_mode & mr_modes) == mr_modes);
  struct fi_info *asked = lenient((struct fi_info *)hints);
  asked->fabric_attr->prov_name = strdup("tcp");
  int status = REAL(fi_getinfo)(FI_VERSION(1, 14), node, service, flags, asked, found);
  for (struct fi_info *info = status ? NULL : *found; info; info = info->next) {
    if (is_cxi(hints->fabric_attr)) {
      if (info == *found) real_name = info->fabric_attr->prov_name;
      info->fabric_attr->prov_name = strdup("cxi");
    }
    info->mode = MODES;
    info->caps |= hints->caps & FI_HMEM;
    info->domain_attr->mr_mode = mr_modes;
    info->ep_attr->max_msg_size = MAX_BYTES;
    info->tx_attr->inject_size = INJECT_BYTES;
  }
  return status;
}
