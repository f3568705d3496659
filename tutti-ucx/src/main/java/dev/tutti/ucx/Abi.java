package dev.tutti.ucx;

import static dev.tutti.ffi.Field.integer;
import static dev.tutti.ffi.Field.word;

import dev.tutti.ffi.Field;

/** The constants and struct members of UCX's headers that are used here. */
final class Abi {
  static final long UCS_OK = 0;
  static final long UCS_INPROGRESS = 1;
  static final long UCS_ERR_LAST = -100;
  static final long UCS_THREAD_MODE_SERIALIZED = 1;
  static final long UCS_MEMORY_TYPE_HOST = 0;
  static final long UCS_MEMORY_TYPE_CUDA = 1;

  static final long UCP_API_MAJOR = 1;
  static final long UCP_PARAM_FIELD_FEATURES = 1 << 0;
  static final long UCP_FEATURE_TAG = 1 << 0;
  static final long UCP_FEATURE_RMA = 1 << 1;
  static final long UCP_WORKER_PARAM_FIELD_THREAD_MODE = 1 << 0;
  static final long UCP_EP_PARAM_FIELD_REMOTE_ADDRESS = 1 << 0;
  static final long UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE = 1 << 1;
  static final long UCP_EP_PARAM_FIELD_ERR_HANDLER = 1 << 2;
  static final long UCP_ERR_HANDLING_MODE_PEER = 1;
  static final long UCP_EP_CLOSE_FLAG_FORCE = 1 << 0;
  static final long UCP_MEM_MAP_PARAM_FIELD_ADDRESS = 1 << 0;
  static final long UCP_MEM_MAP_PARAM_FIELD_LENGTH = 1 << 1;
  static final long UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE = 1 << 4;
  static final long UCP_OP_ATTR_FIELD_FLAGS = 1 << 4;
  static final long UCP_OP_ATTR_FIELD_MEMH = 1 << 8;
  static final long UCP_OP_ATTR_FLAG_NO_IMM_CMPL = 1 << 16;

  static final Field PARAMS_MASK = word("ucp_params_t", "field_mask", 0);
  static final Field PARAMS_FEATURES = word("ucp_params_t", "features", 8);
  static final Field WORKER_MASK = word("ucp_worker_params_t", "field_mask", 0);
  static final Field WORKER_THREAD_MODE = integer("ucp_worker_params_t", "thread_mode", 8);
  static final Field EP_MASK = word("ucp_ep_params_t", "field_mask", 0);
  static final Field EP_ADDRESS = word("ucp_ep_params_t", "address", 8);
  static final Field EP_ERR_MODE = integer("ucp_ep_params_t", "err_mode", 16);
  static final Field EP_ERR_CALLBACK = word("ucp_ep_params_t", "err_handler.cb", 24);
  static final Field EP_ERR_ARGUMENT = word("ucp_ep_params_t", "err_handler.arg", 32);
  static final Field MAP_MASK = word("ucp_mem_map_params_t", "field_mask", 0);
  static final Field MAP_ADDRESS = word("ucp_mem_map_params_t", "address", 8);
  static final Field MAP_LENGTH = word("ucp_mem_map_params_t", "length", 16);
  static final Field MAP_MEMORY_TYPE = integer("ucp_mem_map_params_t", "memory_type", 32);
  static final Field REQUEST_MASK = integer("ucp_request_param_t", "op_attr_mask", 0);
  static final Field REQUEST_FLAGS = integer("ucp_request_param_t", "flags", 4);
  static final Field REQUEST_MEMH = word("ucp_request_param_t", "memh", 64);
  static final Field RECEIVED_LENGTH = word("ucp_tag_recv_info_t", "length", 8);

  private Abi() {}
}
