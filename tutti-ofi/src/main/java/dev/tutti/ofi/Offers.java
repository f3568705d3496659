package dev.tutti.ofi;

import static dev.tutti.ofi.Abi.DOMAIN_MR_MODE;
import static dev.tutti.ofi.Abi.DOMAIN_RESOURCE_MGMT;
import static dev.tutti.ofi.Abi.DOMAIN_THREADING;
import static dev.tutti.ofi.Abi.EP_TYPE;
import static dev.tutti.ofi.Abi.FABRIC_PROV_NAME;
import static dev.tutti.ofi.Abi.FI_CONTEXT;
import static dev.tutti.ofi.Abi.FI_CONTEXT2;
import static dev.tutti.ofi.Abi.FI_DELIVERY_COMPLETE;
import static dev.tutti.ofi.Abi.FI_EP_RDM;
import static dev.tutti.ofi.Abi.FI_HMEM;
import static dev.tutti.ofi.Abi.FI_MR_ALLOCATED;
import static dev.tutti.ofi.Abi.FI_MR_ENDPOINT;
import static dev.tutti.ofi.Abi.FI_MR_HMEM;
import static dev.tutti.ofi.Abi.FI_MR_LOCAL;
import static dev.tutti.ofi.Abi.FI_MR_MMU_NOTIFY;
import static dev.tutti.ofi.Abi.FI_MR_PROV_KEY;
import static dev.tutti.ofi.Abi.FI_MR_RAW;
import static dev.tutti.ofi.Abi.FI_MR_RMA_EVENT;
import static dev.tutti.ofi.Abi.FI_MR_VIRT_ADDR;
import static dev.tutti.ofi.Abi.FI_MSG;
import static dev.tutti.ofi.Abi.FI_REMOTE_COMM;
import static dev.tutti.ofi.Abi.FI_RMA;
import static dev.tutti.ofi.Abi.FI_RM_ENABLED;
import static dev.tutti.ofi.Abi.FI_RX_CQ_DATA;
import static dev.tutti.ofi.Abi.FI_THREAD_DOMAIN;
import static dev.tutti.ofi.Abi.INFO_CAPS;
import static dev.tutti.ofi.Abi.INFO_DOMAIN;
import static dev.tutti.ofi.Abi.INFO_EP;
import static dev.tutti.ofi.Abi.INFO_FABRIC;
import static dev.tutti.ofi.Abi.INFO_MODE;
import static dev.tutti.ofi.Abi.INFO_NEXT;
import static dev.tutti.ofi.Abi.INFO_TX;
import static dev.tutti.ofi.Abi.TX_OP_FLAGS;

import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricLibrary.Use;
import dev.tutti.ffi.CMemory;
import dev.tutti.net.Network;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks libfabric what this host has, and chooses. The offers last until it is closed. */
final class Offers implements AutoCloseable {
  /**
   * Memory is never remapped while it is registered, and no counter is bound to it, so the modes
   * that concern those ask for nothing here.
   */
  private static final long REGISTRATION_MODES =
      FI_MR_LOCAL
          | FI_MR_RAW
          | FI_MR_VIRT_ADDR
          | FI_MR_ALLOCATED
          | FI_MR_PROV_KEY
          | FI_MR_MMU_NOTIFY
          | FI_MR_RMA_EVENT
          | FI_MR_ENDPOINT
          | FI_MR_HMEM;

  private final Libfabric libfabric;
  private final Variables variables;
  private final boolean loopbackOnly;
  private final List<Offer> all = new ArrayList<>();

  Offers(Libfabric libfabric, Use use, Variables variables, boolean loopbackOnly)
      throws IOException {
    this.libfabric = libfabric;
    this.variables = variables;
    this.loopbackOnly = loopbackOnly;
    long hints = hints(use);
    try (Arena arena = Arena.ofConfined()) {
      long first = CMemory.struct(arena);
      int version = Math.min(libfabric.version, Libfabric.LATEST);
      int status =
          (int) libfabric.library.function("fi_getinfo").call(version, 0, 0, 0, hints, first);
      if (status < 0) {
        throw new IOException(
            "%s has no provider%s with reliable datagrams and RMA%s (%s). fi_info lists what it has."
                .formatted(
                    libfabric,
                    variables.get("FI_PROVIDER").map(name -> " in FI_PROVIDER=" + name).orElse(""),
                    use == Use.DEVICE_TRANSFERS ? " on device memory" : "",
                    libfabric.describe(-status)));
      }
      for (long info = CMemory.word(first); info != 0; info = INFO_NEXT.of(info)) {
        all.add(new Offer(info));
      }
    } finally {
      free(hints);
    }
  }

  private long hints(Use use) {
    long hints = libfabric.library.function("fi_dupinfo").call(0);
    INFO_CAPS.set(
        hints,
        FI_MSG
            | FI_RMA
            | (loopbackOnly ? 0 : FI_REMOTE_COMM)
            | (use == Use.DEVICE_TRANSFERS ? FI_HMEM : 0));

    INFO_MODE.set(hints, FI_CONTEXT | FI_CONTEXT2 | FI_RX_CQ_DATA);
    EP_TYPE.set(INFO_EP.of(hints), FI_EP_RDM);
    TX_OP_FLAGS.set(INFO_TX.of(hints), use == Use.MESSAGES ? 0 : FI_DELIVERY_COMPLETE);
    long domain = INFO_DOMAIN.of(hints);
    DOMAIN_THREADING.set(domain, FI_THREAD_DOMAIN);
    DOMAIN_RESOURCE_MGMT.set(domain, FI_RM_ENABLED);
    DOMAIN_MR_MODE.set(domain, REGISTRATION_MODES);
    // libfabric reads the variable itself, but only from the real environment and only once.
    variables
        .get("FI_PROVIDER")
        .filter(names -> !names.contains(",") && !names.startsWith("^"))
        .ifPresent(name -> FABRIC_PROV_NAME.set(INFO_FABRIC.of(hints), CMemory.duplicate(name)));
    return hints;
  }

  /** Returns the best provider's offers, one for each piece of hardware and the best first. */
  List<Offer> choose() throws IOException {
    Offer best = all.getFirst();
    List<Offer> offers =
        all.stream().filter(each -> each.provider().equals(best.provider())).toList();
    Optional<String> names = variables.get("TUTTI_OFI_DOMAINS");
    List<Offer> chosen = new ArrayList<>();
    if (names.isPresent()) {
      for (String name : names.get().strip().split("[,;\\s]+", -1)) {
        chosen.add(named(name, offers));
      }
    } else if (best.isOverSockets()) {
      List<InetAddress> addresses =
          loopbackOnly
              ? List.of(InetAddress.getLoopbackAddress())
              : Network.of(variables).addresses(Optional.empty());
      for (InetAddress address : addresses) {
        offers.stream().filter(each -> each.isAt(address)).findFirst().ifPresent(chosen::add);
      }
      if (chosen.isEmpty()) {
        throw new IOException(
            "the provider %s has none of the addresses %s. Name one of %s in TUTTI_OFI_DOMAINS."
                .formatted(best.provider(), addresses, domains(offers)));
      }
    } else {
      for (String name : domains(offers)) {
        chosen.add(named(name, offers));
      }
    }
    return chosen;
  }

  private static Offer named(String domain, List<Offer> offers) throws IOException {
    return offers.stream()
        .filter(offer -> offer.domain().equals(domain))
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "TUTTI_OFI_DOMAINS names '%s', but the provider %s has %s."
                        .formatted(domain, offers.getFirst().provider(), domains(offers))));
  }

  private static List<String> domains(List<Offer> offers) {
    return offers.stream().map(Offer::domain).distinct().toList();
  }

  private void free(long info) {
    libfabric.library.function("fi_freeinfo").call(info);
  }

  @Override
  public void close() {
    free(all.getFirst().info());
  }
}
