package dev.tutti.ofi;

import static dev.tutti.ffi.Field.integer;
import static dev.tutti.ffi.Field.word;

import dev.tutti.ffi.Field;

/** The constants and struct members of libfabric's headers that are used here. */
final class Abi {
  static final long FI_MSG = 1L << 1;
  static final long FI_RMA = 1L << 2;
  static final long FI_READ = 1L << 8;
  static final long FI_WRITE = 1L << 9;
  static final long FI_RECV = 1L << 10;
  static final long FI_SEND = 1L << 11;
  static final long FI_REMOTE_READ = 1L << 12;
  static final long FI_REMOTE_WRITE = 1L << 13;
  static final long FI_DELIVERY_COMPLETE = 1L << 28;
  static final long FI_HMEM = 1L << 47;
  static final long FI_REMOTE_COMM = 1L << 52;

  static final long FI_CONTEXT2 = 1L << 52;
  static final long FI_RX_CQ_DATA = 1L << 56;
  static final long FI_CONTEXT = 1L << 59;

  static final long FI_MR_LOCAL = 1 << 2;
  static final long FI_MR_RAW = 1 << 3;
  static final long FI_MR_VIRT_ADDR = 1 << 4;
  static final long FI_MR_ALLOCATED = 1 << 5;
  static final long FI_MR_PROV_KEY = 1 << 6;
  static final long FI_MR_MMU_NOTIFY = 1 << 7;
  static final long FI_MR_RMA_EVENT = 1 << 8;
  static final long FI_MR_ENDPOINT = 1 << 9;
  static final long FI_MR_HMEM = 1 << 10;

  /** Since 1.20. */
  static final long FI_MR_DMABUF = 1L << 40;

  static final long FI_ADDR_UNSPEC = -1;
  static final long FI_EP_RDM = 3;
  static final long FI_THREAD_DOMAIN = 3;
  static final long FI_RM_ENABLED = 2;
  static final long FI_CQ_FORMAT_DATA = 3;
  static final long FI_SOCKADDR_IN = 2;
  static final long FI_SOCKADDR_IN6 = 3;
  static final long FI_HMEM_SYSTEM = 0;
  static final long FI_HMEM_CUDA = 1;
  static final long FI_HMEM_SYNAPSEAI = 5;
  static final long FI_ENABLE = 6;
  static final long FI_GET_RAW_MR = 8;
  static final long FI_MAP_RAW_MR = 9;
  static final long FI_UNMAP_KEY = 10;
  static final long FI_EAGAIN = 11;
  static final long FI_EAVAIL = 259;
  static final long FI_ENOKEY = 266;

  static final long SIZEOF_FI_CONTEXT2 = 64;
  static final long SIZEOF_FI_CQ_DATA_ENTRY = 40;

  static final Field INFO_NEXT = word("struct fi_info", "next", 0);
  static final Field INFO_CAPS = word("struct fi_info", "caps", 8);
  static final Field INFO_MODE = word("struct fi_info", "mode", 16);
  static final Field INFO_ADDR_FORMAT = integer("struct fi_info", "addr_format", 24);
  static final Field INFO_SRC_ADDR = word("struct fi_info", "src_addr", 48);
  static final Field INFO_TX = word("struct fi_info", "tx_attr", 72);
  static final Field INFO_EP = word("struct fi_info", "ep_attr", 88);
  static final Field INFO_DOMAIN = word("struct fi_info", "domain_attr", 96);
  static final Field INFO_FABRIC = word("struct fi_info", "fabric_attr", 104);
  static final Field TX_OP_FLAGS = word("struct fi_tx_attr", "op_flags", 16);
  static final Field TX_INJECT_SIZE = word("struct fi_tx_attr", "inject_size", 40);
  static final Field EP_TYPE = integer("struct fi_ep_attr", "type", 0);
  static final Field EP_MAX_MSG_SIZE = word("struct fi_ep_attr", "max_msg_size", 16);
  static final Field DOMAIN_NAME = word("struct fi_domain_attr", "name", 8);
  static final Field DOMAIN_THREADING = integer("struct fi_domain_attr", "threading", 16);
  static final Field DOMAIN_RESOURCE_MGMT = integer("struct fi_domain_attr", "resource_mgmt", 28);
  static final Field DOMAIN_AV_TYPE = integer("struct fi_domain_attr", "av_type", 32);
  static final Field DOMAIN_MR_MODE = integer("struct fi_domain_attr", "mr_mode", 36);
  static final Field DOMAIN_MR_KEY_SIZE = word("struct fi_domain_attr", "mr_key_size", 40);
  static final Field DOMAIN_CQ_DATA_SIZE = word("struct fi_domain_attr", "cq_data_size", 48);
  static final Field FABRIC_PROV_NAME = word("struct fi_fabric_attr", "prov_name", 16);

  static final Field AV_ATTR_TYPE = integer("struct fi_av_attr", "type", 0);
  static final Field CQ_ATTR_SIZE = word("struct fi_cq_attr", "size", 0);
  static final Field CQ_ATTR_FORMAT = integer("struct fi_cq_attr", "format", 16);
  static final Field ENTRY_CONTEXT = word("struct fi_cq_data_entry", "op_context", 0);
  static final Field ENTRY_FLAGS = word("struct fi_cq_data_entry", "flags", 8);
  static final Field ENTRY_LEN = word("struct fi_cq_data_entry", "len", 16);
  static final Field ENTRY_DATA = word("struct fi_cq_data_entry", "data", 32);
  static final Field ERROR_CONTEXT = word("struct fi_cq_err_entry", "op_context", 0);
  static final Field ERROR_ERR = integer("struct fi_cq_err_entry", "err", 56);

  static final Field IOVEC_BASE = word("struct iovec", "iov_base", 0);
  static final Field IOVEC_LEN = word("struct iovec", "iov_len", 8);
  static final Field MR_ATTR_IOV = word("struct fi_mr_attr", "mr_iov", 0);
  static final Field MR_ATTR_IOV_COUNT = word("struct fi_mr_attr", "iov_count", 8);
  static final Field MR_ATTR_ACCESS = word("struct fi_mr_attr", "access", 16);
  static final Field MR_ATTR_KEY = word("struct fi_mr_attr", "requested_key", 32);
  static final Field MR_ATTR_IFACE = integer("struct fi_mr_attr", "iface", 64);
  static final Field MR_ATTR_DEVICE = integer("struct fi_mr_attr", "device.cuda", 72);
  static final Field DMABUF_FD = integer("struct fi_mr_dmabuf", "fd", 0);
  static final Field DMABUF_OFFSET = word("struct fi_mr_dmabuf", "offset", 8);
  static final Field DMABUF_LEN = word("struct fi_mr_dmabuf", "len", 16);
  static final Field DMABUF_BASE = word("struct fi_mr_dmabuf", "base_addr", 24);
  static final Field MR_DESC = word("struct fid_mr", "mem_desc", 24);
  static final Field MR_KEY = word("struct fid_mr", "key", 32);
  static final Field RAW_BASE = word("struct fi_mr_raw_attr", "base_addr", 8);
  static final Field RAW_KEY = word("struct fi_mr_raw_attr", "raw_key", 16);
  static final Field RAW_KEY_SIZE = word("struct fi_mr_raw_attr", "key_size", 24);
  static final Field MAP_BASE = word("struct fi_mr_map_raw", "base_addr", 8);
  static final Field MAP_RAW_KEY = word("struct fi_mr_map_raw", "raw_key", 16);
  static final Field MAP_KEY_SIZE = word("struct fi_mr_map_raw", "key_size", 24);
  static final Field MAP_KEY = word("struct fi_mr_map_raw", "key", 32);

  private Abi() {}
}
