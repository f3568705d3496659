package dev.tutti.transfer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.IntStream;

/** An agent in a process of its own, which obeys a command a line and answers each with a line. */
final class AgentProgram {
  private static final int BYTES = 4 << 20;

  private final Agent agent;
  private final Arena arena;
  private final MemorySegment memory;
  private final Region region;
  private Transfer transfer;

  @SuppressWarnings("MustBeClosedChecker") // A command closes it.
  private AgentProgram(String name, boolean shared) {
    agent = Agent.open(name);
    arena = shared ? agent.newArena() : Arena.ofShared();
    memory = arena.allocate(BYTES);
    region = agent.register("data", memory);
  }

  public static void main(String[] args) {
    AgentProgram program = new AgentProgram(args[0], Boolean.parseBoolean(args[1]));
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      try {
        IO.println("> " + program.obey(line.split(" ", -1)));
      } catch (TransferException e) {
        IO.println("> " + e.reason() + " " + e.getMessage());
      } catch (RuntimeException e) {
        IO.println("> " + e);
      }
    }
    program.agent.close();
  }

  private Object obey(String[] words) {
    switch (words[0]) {
      case "metadata" -> {
        return Base64.getEncoder().encodeToString(agent.metadata());
      }
      case "hash" -> {
        return Arrays.hashCode(memory.toArray(JAVA_BYTE));
      }
      case "take" -> {
        return agent.takeNotification().text();
      }
      case "write", "read" -> {
        BlockList theirs =
            agent.connect(Base64.getDecoder().decode(words[1])).region("data").blocks(BYTES / 16);
        int[] order =
            IntStream.range(0, 16 * Integer.parseInt(words[2]))
                .map(index -> 15 - index % 16)
                .toArray();
        BlockList mine = region.blocks(BYTES / 16).select(order);
        transfer =
            words[0].equals("write")
                ? agent.write(mine, theirs.select(order))
                : agent.read(mine, theirs.select(order));
        return transfer.backend();
      }
      case "fill" -> fill(Long.parseLong(words[1]));
      case "move" -> transfer.post("moved".getBytes(UTF_8)).await();
      case "free" -> {
        region.close();
        arena.close();
      }
      case "deregister" -> region.close();
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "ok";
  }

  private void fill(long start) {
    for (long index = 0; index < BYTES / Long.BYTES; index++) {
      memory.setAtIndex(JAVA_LONG, index, start + index);
    }
  }
}
