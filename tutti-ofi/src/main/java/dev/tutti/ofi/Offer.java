package dev.tutti.ofi;

import dev.tutti.ffi.CMemory;
import dev.tutti.ffi.Field;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Set;

/** One {@code fi_info}: a provider on one piece of hardware, and what it asks of its user. */
record Offer(long info) {
  /** These go through the kernel's IP stack, and have an offer for each of the host's addresses. */
  private static final Set<String> OVER_SOCKETS = Set.of("tcp", "net", "sockets", "udp");

  private static final int IPV4_AT = 4;
  private static final int IPV6_AT = 8;

  String provider() {
    return CMemory.string(Abi.FABRIC_PROV_NAME.of(Abi.INFO_FABRIC.of(info)));
  }

  String domain() {
    return CMemory.string(ofDomain(Abi.DOMAIN_NAME));
  }

  long ofDomain(Field field) {
    return field.of(Abi.INFO_DOMAIN.of(info));
  }

  /**
   * Returns whether {@code fi_writedata} works. Slingshot's provider has completion data for sends,
   * but for writes only in late versions and if asked, and nothing here tells which.
   */
  boolean carriesNotices() {
    return ofDomain(Abi.DOMAIN_CQ_DATA_SIZE) >= Integer.BYTES && !provider().equals("cxi");
  }

  boolean isOverSockets() {
    return OVER_SOCKETS.contains(provider().split(";", -1)[0]);
  }

  boolean isAt(InetAddress address) {
    long format = Abi.INFO_ADDR_FORMAT.of(info);
    long source = Abi.INFO_SRC_ADDR.of(info);
    byte[] wanted = address.getAddress();
    boolean four = wanted.length == 4;
    return source != 0
        && format == (four ? Abi.FI_SOCKADDR_IN : Abi.FI_SOCKADDR_IN6)
        && Arrays.equals(wanted, CMemory.bytes(source + (four ? IPV4_AT : IPV6_AT), wanted.length));
  }
}
