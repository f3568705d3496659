package dev.tutti.ofi;

import static dev.tutti.ffi.Field.word;

import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.Field;
import java.util.Locale;

/**
 * The calls that libfabric's headers make inline, through a table of functions in each object. Each
 * names the object's member that points to the table, and the table's member.
 */
enum Call {
  CLOSE("fid", "ops", 16, "fi_ops", "close", 1),
  BIND("fid", "ops", 16, "fi_ops", "bind", 2),
  CONTROL("fid", "ops", 16, "fi_ops", "control", 3),
  DOMAIN("fid_fabric", "ops", 24, "fi_ops_fabric", "domain", 1),
  AV_OPEN("fid_domain", "ops", 24, "fi_ops_domain", "av_open", 1),
  CQ_OPEN("fid_domain", "ops", 24, "fi_ops_domain", "cq_open", 2),
  ENDPOINT("fid_domain", "ops", 24, "fi_ops_domain", "endpoint", 3),
  MR_REGATTR("fid_domain", "mr", 32, "fi_ops_mr", "regattr", 3),
  AV_INSERT("fid_av", "ops", 24, "fi_ops_av", "insert", 1),
  AV_REMOVE("fid_av", "ops", 24, "fi_ops_av", "remove", 4),
  CQ_READ("fid_cq", "ops", 24, "fi_ops_cq", "read", 1),
  CQ_READERR("fid_cq", "ops", 24, "fi_ops_cq", "readerr", 3),
  GETNAME("fid_ep", "cm", 32, "fi_ops_cm", "getname", 2),
  RECV("fid_ep", "msg", 40, "fi_ops_msg", "recv", 1),
  SEND("fid_ep", "msg", 40, "fi_ops_msg", "send", 4),
  INJECT("fid_ep", "msg", 40, "fi_ops_msg", "inject", 7),
  READ("fid_ep", "rma", 48, "fi_ops_rma", "read", 1),
  WRITE("fid_ep", "rma", 48, "fi_ops_rma", "write", 4),
  WRITEDATA("fid_ep", "rma", 48, "fi_ops_rma", "writedata", 8);

  @SuppressWarnings("ImmutableEnumChecker") // It is a record of strings and numbers.
  final Field table;

  @SuppressWarnings("ImmutableEnumChecker")
  final Field entry;

  Call(String object, String member, int offset, String functions, String function, int index) {
    table = word("struct " + object, member, offset);
    entry = word("struct " + functions, function, index * Long.BYTES);
  }

  /** Returns an object's function. */
  CFunction of(long object) {
    return CFunction.at(entry.of(table.of(object)));
  }

  /** Calls an object's function with the object and three more arguments, for its status. */
  int on(long object, long a, long b, long c) {
    return (int) of(object).call(object, a, b, c, 0, 0);
  }

  @Override
  public String toString() {
    return "fi_" + name().toLowerCase(Locale.ROOT);
  }
}
