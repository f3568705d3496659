package dev.tutti.cli.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.config.Variables;
import dev.tutti.cuda.Gpu;
import dev.tutti.ffi.CLibrary;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What the driver says of a GPU. Unlike a {@link Gpu} it needs no context, so asking takes none of
 * the card's memory, and works while another process has the card to itself.
 *
 * @param bus its PCI address as nccl-tests prints it, without the function
 * @param bytes the size of its memory, or 0 if that is not known
 */
public record Card(int index, String bus, long bytes, String name) {
  private static final String NO_BUS = "0000:00:00";

  /** Stands in a report where a rank has no GPU. */
  public static final Card CPU = new Card(0, NO_BUS, 0, "CPU");

  /** Returns the name by which the driver is loaded. */
  public static String driver() {
    return new Variables(System.getenv()).get("TUTTI_CUDA_LIBRARY").orElse("libcuda.so.1");
  }

  /** Returns those that this process can see, or throws as {@link Gpu#count} does. */
  public static List<Card> visible() throws IOException {
    int count = Gpu.count();
    CLibrary driver = CLibrary.load(driver(), Map.of(), "");
    List<Card> cards = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      cards.add(read(driver, index));
    }
    return cards;
  }

  private static Card read(CLibrary driver, int index) {
    try (Arena arena = Arena.ofConfined()) {
      int room = CMemory.STRUCT_BYTES - 1;
      int device = CMemory.integer(ask(driver, "cuDeviceGet", arena, index, 0));
      String bus = CMemory.string(ask(driver, "cuDeviceGetPCIBusId", arena, room, device));
      return new Card(
          index,
          bus.isEmpty() ? NO_BUS : bus.replaceFirst("\\.\\d$", "").toLowerCase(Locale.ROOT),
          CMemory.word(ask(driver, "cuDeviceTotalMem_v2", arena, device, 0)),
          CMemory.string(ask(driver, "cuDeviceGetName", arena, room, device)));
    }
  }

  /** Returns the address of a function's answer, which stays zero if the driver has none. */
  private static long ask(CLibrary driver, String function, Arena arena, long b, long c) {
    long answer = CMemory.struct(arena);
    if (driver.has(function)) {
      driver.function(function).call(answer, b, c);
    }
    return answer;
  }

  /** Returns the card of each rank, where this is the caller's. All ranks call it together. */
  public List<Card> ofAll(Communicator comm) {
    String own = index + " " + bus + " " + bytes + " " + name;
    return Arrays.stream(comm.allGatherBytes(own.getBytes(UTF_8)))
        .map(text -> new String(text, UTF_8).split(" ", 4))
        .map(word -> new Card(Integer.parseInt(word[0]), word[1], Long.parseLong(word[2]), word[3]))
        .toList();
  }
}
