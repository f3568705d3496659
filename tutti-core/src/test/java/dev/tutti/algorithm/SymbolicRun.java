package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Operand.Area;
import dev.tutti.schedule.Operand.Block;
import dev.tutti.schedule.Operand.Peer;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs all ranks' schedules on {@link Symbol}s, over channels of the least capacity allowed.
 * Channels are ordered and receives name their peers, so without loans one run stands for every
 * interleaving. With loans, a block is read as late and written as early as the engine may.
 */
final class SymbolicRun {
  private record Loan(Rank lender, Block block, Block reply) {}

  private record Piece(Peer port, Symbol value, Loan loan, BitSet heardOf) {}

  private static final class Pipe {
    final Deque<List<Piece>> messages = new ArrayDeque<>(Schedule.MESSAGES_BUFFERED);
    List<Piece> claimed;
    int piecesRead;
  }

  private final class Rank {
    final Schedule schedule;
    final Map<Long, Symbol> memory = new HashMap<>();
    final Map<Integer, Symbol> scratch = new HashMap<>();
    final Map<Integer, Integer> lendable;
    final Set<Integer> independent;
    final Set<Integer> elided = new HashSet<>();
    final Map<List<Integer>, Loan> borrowed = new HashMap<>();

    /** The ranks that are known here to have started. It is replaced, never changed. */
    BitSet heardOf = new BitSet();

    int tick;
    int next;
    int scratchSlice;

    Rank(Schedule schedule) {
      this.schedule = schedule;
      heardOf.set(schedule.rank());
      lendable = lends ? schedule.lendableSends(inPlace) : Map.of();
      independent = lends ? Set.copyOf(schedule.independentReceives(inPlace)) : Set.of();
    }

    long key(Block block, int slice) {
      return schedule.place(block, inPlace) * slices + slice;
    }

    Symbol read(Block block, int slice) {
      Symbol value =
          block.area() == Area.SCRATCH
              ? (scratchSlice == slice ? scratch.get(block.index()) : null)
              : memory.get(key(block, slice));
      return require(value, "a block is read before it is written");
    }

    void write(Block block, int slice, Symbol value) {
      check(block.area() != Area.IN, "the input is written");
      if (block.area() == Area.OUT) {
        memory.put(key(block, slice), value);
        return;
      }
      check(block.index() < Schedule.SCRATCH_MESSAGES * widest, "scratch is too small");
      if (scratchSlice != slice) {
        scratch.clear();
        scratchSlice = slice;
      }
      scratch.put(block.index(), value);
    }

    /** Runs until it must wait, and returns whether it got anywhere. */
    boolean advance() {
      boolean moved = false;
      List<Step> steps = schedule.steps();
      for (; !isDone(); tick++, next = 0) {
        for (; next < steps.size(); next++, moved = true) {
          int slice = slices == 1 ? 0 : tick - steps.get(next).lag();
          if (slice >= 0
              && slice < slices
              && !elided.contains(next)
              && !run(steps.get(next), slice)) {
            return moved;
          }
        }
      }
      return moved;
    }

    boolean isDone() {
      return schedule.steps().isEmpty()
          || tick >= (slices == 1 ? 1 : slices + schedule.steps().getLast().lag());
    }

    private boolean run(Step step, int slice) {
      if (!isReady(step)) {
        return false;
      }
      if (lendable.containsKey(next)) {
        lend(step, lendable.get(next));
        return true;
      }
      Symbol value = null;
      for (Operand source : step.sources()) {
        Symbol term =
            source instanceof Peer peer ? receive(peer, slice) : read((Block) source, slice);
        value = value == null ? term : value.combine(term);
      }
      check(
          !cut || (step.sizedBy() != null && step.sizedBy().index() == value.block()),
          "a step works on the size of another block");
      value = step.finishes() ? value.finish() : value;
      for (Operand target : step.targets()) {
        check(target.partial() == step.partial(), "a step's targets differ in width");
        deliver(target, slice, value);
      }
      runAhead(step);
      return true;
    }

    private Loan loanFrom(Peer peer) {
      return borrowed.get(List.of(next, peer.rank()));
    }

    private boolean isReady(Step step) {
      for (Operand source : step.sources()) {
        if (source instanceof Peer peer
            && loanFrom(peer) == null
            && pipe(peer.rank(), schedule.rank()).messages.isEmpty()) {
          return false;
        }
      }
      for (Operand target : step.targets()) {
        if (target instanceof Peer peer
            && pipe(schedule.rank(), peer.rank()).messages.size() == Schedule.MESSAGES_BUFFERED
            && !repliesInPlace(peer)) {
          return false;
        }
      }
      return true;
    }

    private boolean repliesInPlace(Peer peer) {
      return peer.reply() && loanFrom(peer) != null && loanFrom(peer).reply() != null;
    }

    private void lend(Step step, int reply) {
      Block replyBlock =
          reply < 0 ? null : (Block) schedule.steps().get(reply).targets().getFirst();
      Loan loan = new Loan(this, (Block) step.sources().getFirst(), replyBlock);
      step.targets().forEach(target -> send((Peer) target, null, loan));
      elided.add(next);
      elided.add(reply);
    }

    private Symbol receive(Peer peer, int slice) {
      if (loanFrom(peer) == null) {
        Pipe pipe = pipe(peer.rank(), schedule.rank());
        Piece piece = pipe.messages.element().get(pipe.piecesRead++);
        check(
            piece
                .port()
                .equals(
                    new Peer(
                        schedule.rank(),
                        peer.partial(),
                        peer.reply(),
                        peer.piece(),
                        peer.pieces())),
            "the two ends of a message disagree");
        if (pipe.piecesRead == peer.pieces()) {
          pipe.messages.remove();
          pipe.piecesRead = 0;
        }
        heardOf = (BitSet) heardOf.clone();
        heardOf.or(piece.heardOf());
        if (piece.loan() == null) {
          return piece.value();
        }
        borrowed.put(List.of(next, peer.rank()), piece.loan());
      }
      return loanFrom(peer).lender().read(loanFrom(peer).block(), slice);
    }

    private void deliver(Operand target, int slice, Symbol value) {
      if (target instanceof Block block) {
        write(block, slice, value);
      } else if (target instanceof Peer peer && repliesInPlace(peer)) {
        loanFrom(peer).lender().write(loanFrom(peer).reply(), slice, value);
      } else {
        send((Peer) target, value, null);
      }
    }

    private void runAhead(Step step) {
      if (independent.contains(next) && loanFrom((Peer) step.sources().getFirst()) != null) {
        for (int slice = 1; slice < slices; slice++) {
          deliver(
              step.targets().getFirst(), slice, receive((Peer) step.sources().getFirst(), slice));
        }
        elided.add(next);
      }
    }

    private void send(Peer peer, Symbol value, Loan loan) {
      check(
          peer.rank() != schedule.rank() && peer.pieces() <= widest,
          "a message is to itself or too wide");
      Pipe pipe = pipe(schedule.rank(), peer.rank());
      pipe.claimed = pipe.claimed == null ? new ArrayList<>(peer.pieces()) : pipe.claimed;
      check(pipe.claimed.size() == peer.piece(), "pieces are out of order");
      pipe.claimed.add(new Piece(peer, value, loan, heardOf));
      if (pipe.claimed.size() == peer.pieces()) {
        pipe.messages.add(pipe.claimed);
        pipe.claimed = null;
      }
    }
  }

  private final List<Rank> ranks = new ArrayList<>();
  private final Pipe[] pipes;
  private final int widest;
  private final boolean cut;
  private final int slices;
  private final boolean inPlace;
  private final boolean lends;

  SymbolicRun(
      List<Schedule> schedules, Algorithm algorithm, int slices, boolean inPlace, boolean lends) {
    widest = algorithm.widestMessage(schedules.size());
    cut = algorithm.parts(schedules.size()) > 1;
    this.slices = slices;
    this.inPlace = inPlace;
    this.lends = lends;
    pipes = new Pipe[schedules.size() * schedules.size()];
    schedules.forEach(schedule -> ranks.add(new Rank(schedule)));
  }

  /** Gives a rank its inputs, as {@link Symbol#input}. */
  void fill(int rank, int blocks) {
    for (int block = 0; block < blocks; block++) {
      for (int slice = 0; slice < slices; slice++) {
        Rank owner = ranks.get(rank);
        owner.memory.put(
            owner.key(new Block(Area.IN, block, false), slice), Symbol.input(rank, block, slice));
      }
    }
  }

  void run() {
    for (boolean moved = true; moved; Collections.reverse(ranks)) {
      moved = false;
      for (Rank rank : ranks) {
        moved |= rank.advance();
      }
    }
    ranks.sort(Comparator.comparingInt(rank -> rank.schedule.rank()));
    check(ranks.stream().allMatch(Rank::isDone), "deadlock");
    check(
        Arrays.stream(pipes)
            .allMatch(pipe -> pipe == null || (pipe.messages.isEmpty() && pipe.claimed == null)),
        "a message is never received");
  }

  Symbol output(int rank, int block, int slice) {
    return ranks.get(rank).read(new Block(Area.OUT, block, false), slice);
  }

  int heardOf(int rank) {
    return ranks.get(rank).heardOf.cardinality();
  }

  private Pipe pipe(int from, int to) {
    int index = from * ranks.size() + to;
    pipes[index] = pipes[index] == null ? new Pipe() : pipes[index];
    return pipes[index];
  }

  private static <T> T require(T value, String fault) {
    check(value != null, fault);
    return value;
  }

  static void check(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(fault);
    }
  }
}
