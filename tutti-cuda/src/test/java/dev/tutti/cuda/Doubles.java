package dev.tutti.cuda;

import dev.tutti.Prerequisites;
import dev.tutti.ffi.CCompiler;
import dev.tutti.ffi.CLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Strict stand-ins for the CUDA driver and NCCL, in one library. They are on in a process whose
 * {@code TUTTI_CUDA_LIBRARY} and {@code TUTTI_NCCL_LIBRARY} name a file called {@value #FILE},
 * which {@link #environment} then makes.
 *
 * <p>The NCCL double joins only ranks of one process. Ranks that are processes are staged if they
 * have {@code TUTTI_NCCL=off}, or share a GPU by {@code TUTTI_TEST_GPUS=1}.
 */
public final class Doubles {
  /** Totals of this process, in the order of machine.h. */
  public enum Count {
    /** Calls that a real GPU might answer with a crash or wrong data. Each is printed. */
    VIOLATIONS,
    // What is still open.
    ALLOCATIONS,
    PINS,
    STREAMS,
    EVENTS,
    COMMUNICATORS,
    // What has been called.
    BACKGROUND_COPIES,
    BLOCKING_COPIES,
    JOINS,
    KERNELS,
    ABORTS
  }

  /** What can go wrong on a GPU, in the order of machine.h. */
  public enum Fault {
    /** The default stream stands still, as behind a long kernel. */
    BUSY,
    /** NCCL's kernels do not end. */
    STALL,
    STALL_BROADCASTS,
    /** NCCL's calls block, as when it connects. */
    CONNECT,
    /** NCCL's calls return an error. */
    REFUSE,
    /** NCCL's kernels do not end, and it reports an error when asked. */
    BREAK,
    HANG_IN_JOIN,
    REFUSE_JOIN,
    /** Joining waits for nobody, so processes can do it. No kernel then finds its peers. */
    JOIN_ALONE
  }

  /** The variable that says how many GPUs there are. */
  public static final String GPUS = "TUTTI_TEST_GPUS";

  private static final String FILE = "libtutti-doubles.so";
  private static final List<String> SOURCES =
      List.of("machine.h", "arithmetic.h", "driver.c", "nccl.c");

  private static Path library;
  private static CLibrary loaded;

  private Doubles() {}

  /** Returns whether this process uses the doubles, and not a real GPU. */
  public static boolean areOn() {
    return System.getenv().getOrDefault(Driver.VARIABLE, "").endsWith(FILE);
  }

  /** Compiles the doubles, once, and returns the variables that give a process four GPUs. */
  public static synchronized Map<String, String> environment() {
    if (library == null) {
      Path path = Path.of(areOn() ? System.getenv(Driver.VARIABLE) : "target/doubles/" + FILE);
      try {
        compile(path.toAbsolutePath());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      library = path.toAbsolutePath();
    }
    return Map.of(
        Driver.VARIABLE, library.toString(), Nccl.VARIABLE, library.toString(), GPUS, "4");
  }

  /** The sources stay beside the library, and show whether it is up to date. */
  private static void compile(Path path) throws IOException {
    Path folder = Files.createDirectories(path.getParent());
    for (String name : SOURCES) {
      try (InputStream resource = Doubles.class.getResourceAsStream(name)) {
        byte[] source = resource.readAllBytes();
        Path copy = folder.resolve(name);
        if (!Files.exists(copy) || !Arrays.equals(source, Files.readAllBytes(copy))) {
          Files.deleteIfExists(path);
          Files.write(copy, source);
        }
      }
    }
    if (!Files.exists(path)) {
      Path fresh = folder.resolve(FILE + "." + ProcessHandle.current().pid());
      gcc(
          "",
          "-shared",
          "-fPIC",
          "-O2",
          "-fwrapv",
          "-Wl,-Bsymbolic",
          "-o",
          fresh.toString(),
          folder + "/driver.c",
          folder + "/nccl.c");
      Files.move(fresh, path, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** Compiles C against the real cuda.h and nccl.h. */
  static void gcc(String source, String... arguments) throws IOException {
    Path prefix = Prerequisites.peer("cuda/include/nccl.h").getParent().getParent();
    List<String> all = new ArrayList<>(List.of("-Wall", "-Werror"));
    all.addAll(List.of("-isystem", prefix + "/include"));
    try (var targets = Files.list(prefix.resolve("targets"))) {
      targets.forEach(target -> all.addAll(List.of("-isystem", target + "/include")));
    }
    all.addAll(List.of(arguments));
    try {
      CCompiler.run(source, all.toArray(String[]::new));
    } catch (RuntimeException unchecked) {
      throw unchecked;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  public static long count(Count count) {
    return call("doubles_count", count.ordinal(), 0);
  }

  /** Gives some GPUs a fault, and takes it from the others. */
  public static void inflict(Fault fault, int... gpus) {
    call("doubles_inflict", fault.ordinal(), Arrays.stream(gpus).mapToLong(gpu -> 1L << gpu).sum());
  }

  private static synchronized long call(String function, long a, long b) {
    try {
      if (loaded == null) {
        loaded = CLibrary.load(environment().get(Driver.VARIABLE), Map.of(), "");
      }
      return loaded.function(function).call(a, b, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
