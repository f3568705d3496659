package dev.tutti.schedule;

import static java.util.Objects.requireNonNull;

import dev.tutti.schedule.Operand.Area;
import dev.tutti.schedule.Operand.Block;
import dev.tutti.schedule.Operand.Peer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One rank's steps, run in order. A long call runs them once for each slice of its blocks.
 *
 * <p>A schedule must finish on channels that hold {@link #MESSAGES_BUFFERED} messages each way.
 */
public record Schedule(Shape shape, int rank, List<Step> steps) {
  /** How many unreceived messages every channel takes before it holds the sender back. */
  public static final int MESSAGES_BUFFERED = 4;

  /** A schedule's scratch fits this many of its widest messages. */
  public static final int SCRATCH_MESSAGES = 4;

  public Schedule {
    steps = List.copyOf(steps);
  }

  /** Returns whether two operands name the same memory. */
  public boolean aliases(Operand first, Operand second, boolean inPlace) {
    return first instanceof Block a
        && second instanceof Block b
        && place(a, inPlace) == place(b, inPlace);
  }

  /** Returns a number that two blocks share exactly when they are the same memory. */
  public long place(Block block, boolean inPlace) {
    boolean moved = inPlace && block.area() == Area.IN;
    Area area = moved ? Area.OUT : block.area();
    long index = moved ? shape.outBlockAt(block.index(), rank) : block.index();
    return index * Area.values().length + area.ordinal();
  }

  /**
   * Finds the sends that may lend their block instead of copying it: those whose block nothing
   * overwrites during the call, other than the reply to that very send.
   *
   * @return for each such step's index, the index of the step that takes its reply, or -1
   */
  public Map<Integer, Integer> lendableSends(boolean inPlace) {
    Map<Long, List<Integer>> writers = new HashMap<>();
    Map<Integer, Integer> lastSendTo = new HashMap<>();
    Map<Integer, Integer> replyOf = new HashMap<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      if (step.sources().getFirst() instanceof Peer peer && peer.reply()) {
        replyOf.put(requireNonNull(lastSendTo.get(peer.rank())), index);
      }
      for (Operand target : step.targets()) {
        switch (target) {
          case Peer peer when !peer.reply() -> lastSendTo.put(peer.rank(), index);
          case Block block when !isNoOp(step, inPlace) ->
              writers.computeIfAbsent(place(block, inPlace), _ -> new ArrayList<>()).add(index);
          default -> {}
        }
      }
    }
    Map<Integer, Integer> lendable = new HashMap<>();
    Set<Operand> borrowers = new HashSet<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      if (step.sources().getFirst() instanceof Block block && isPlainSend(step, block)) {
        Integer reply = replyOf.getOrDefault(index, -1);
        List<Integer> written = writers.getOrDefault(place(block, inPlace), List.of());
        // One loan a peer, so that the returns at the end of a call always fit their channels.
        if ((written.isEmpty() || written.equals(List.of(reply)))
            && Collections.disjoint(borrowers, step.targets())) {
          borrowers.addAll(step.targets());
          lendable.put(index, reply);
        }
      }
    }
    return lendable;
  }

  /**
   * Finds the steps that only receive a block of the output which no other step touches. They may
   * write all of it at once, ahead of their slices.
   */
  public List<Integer> independentReceives(boolean inPlace) {
    Map<Long, Integer> uses = new HashMap<>();
    for (Step step : steps) {
      for (Operand operand : step.operands()) {
        if (operand instanceof Block block) {
          uses.merge(place(block, inPlace), 1, Integer::sum);
        }
      }
    }
    List<Integer> independent = new ArrayList<>();
    for (int index = 0; index < steps.size(); index++) {
      List<Operand> operands = steps.get(index).operands();
      if (operands.size() == 2
          && operands.get(0) instanceof Peer peer
          && !peer.partial()
          && operands.get(1) instanceof Block block
          && block.area() == Area.OUT
          && uses.getOrDefault(place(block, inPlace), 0) == 1) {
        independent.add(index);
      }
    }
    return independent;
  }

  /** Returns the ranks on other hosts that it sends to or receives from. */
  public BitSet remotePeers(Topology topology) {
    BitSet peers = new BitSet();
    for (Step step : steps) {
      for (Operand operand : step.operands()) {
        if (operand instanceof Peer peer && topology.hostOf(peer.rank()) != topology.hostOf(rank)) {
          peers.set(peer.rank());
        }
      }
    }
    return peers;
  }

  /** Returns whether a step only copies a block onto itself. */
  public boolean isNoOp(Step step, boolean inPlace) {
    return step.sources().size() == 1
        && step.targets().size() == 1
        && aliases(step.sources().getFirst(), step.targets().getFirst(), inPlace);
  }

  private static boolean isPlainSend(Step step, Block source) {
    if (step.sources().size() > 1 || source.area() != Area.IN || step.partial()) {
      return false;
    }
    for (Operand target : step.targets()) {
      if (!(target instanceof Peer peer) || peer.pieces() > 1) {
        return false;
      }
    }
    return true;
  }
}
