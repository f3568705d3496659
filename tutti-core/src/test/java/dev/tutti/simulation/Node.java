package dev.tutti.simulation;

import dev.tutti.control.Roster.Fate;
import dev.tutti.net.Wire;
import dev.tutti.transport.remote.PacketStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A process's end of the network, which behaves as the TCP transport's does. It connects on first
 * use, and a thread of its own delivers what comes.
 */
final class Node {
  private static final byte[] NOTHING = {};

  private final Machine machine;
  private final Connection[] connections;
  private final Map<Long, Member> groups = new TreeMap<>();
  private Function<Wire, PacketStream> streams;
  private Task thread;
  private boolean delivering;
  private boolean hungUp;

  /** All traffic with one peer. */
  final class Connection {
    private final int peer;
    private final Socket socket;
    private final PacketStream stream;

    /** What the end of its input will mean. */
    private Fate ending;

    private boolean ended;

    private Connection(int peer, Socket socket, Fate ending) {
      this.peer = peer;
      this.socket = socket;
      this.ending = ending;
      stream = streams.apply(socket);
    }

    boolean isFlushed() {
      return ended || stream.isFlushed();
    }

    private void serve() {
      try {
        if (!stream.isFlushed()) {
          stream.flush();
          List.copyOf(groups.values()).forEach(member -> member.links.doorbell().ring());
        }
        for (Packet packet = stream.read(); packet != null; packet = stream.read()) {
          dispatch(packet);
        }
      } catch (EOFException end) {
        ended = true;
        List.copyOf(groups.values()).forEach(member -> member.onLoss(peer));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void dispatch(Packet packet) {
      Member member = groups.get(packet.group());
      if (packet.type() == Packet.Type.GOODBYE) {
        ending = Fate.EXITED;
      } else if (member != null) {
        int rank = member.venue.fromJob(peer);
        switch (packet.type()) {
          case SIGNAL -> member.remote.onSignal(rank, packet.payload());
          case FAREWELL -> member.remote.onFarewell(rank, packet.payload());
          default -> member.links.deliver(rank, packet);
        }
      } else if (packet.type() == Packet.Type.SIGNAL) {
        send(peer, Packet.control(Packet.Type.FAREWELL, packet.group(), NOTHING));
      }
    }
  }

  Node(Machine machine) {
    this.machine = machine;
    connections = new Connection[machine.world.scenario.ranks];
  }

  void open(Member member) {
    groups.put(member.venue.id, member);
  }

  /** As in the product, this waits for a delivery that is under way. */
  void forget(Member member) {
    groups.remove(member.venue.id);
    while (delivering) {
      Task.current.pass(10 * Scheduler.MICROSECOND);
    }
  }

  /** Returns the connection to a process, which is made now if there is none. */
  Connection connection(int peer) {
    if (connections[peer] == null) {
      Node other = machine.world.machines.get(peer).node;
      Socket socket = new Socket(machine, other.machine);
      // Nobody can tell why a connection is refused.
      attach(peer, socket, other.hungUp ? Fate.UNREACHABLE : Fate.DIED);
      if (other.hungUp) {
        socket.otherEnd().close();
      } else {
        other.attach(machine.jobRank, socket.otherEnd(), Fate.DIED);
      }
    }
    return connections[peer];
  }

  private void attach(int peer, Socket socket, Fate ending) {
    if (thread == null) {
      streams = PacketStream.sharingFrames(machine.world.arena);
      thread = machine.spawn(this::serve);
    }
    connections[peer] = new Connection(peer, socket, ending);
  }

  private void serve() {
    while (!hungUp) {
      delivering = true;
      for (Connection connection : connections) {
        if (connection != null && !connection.ended) {
          connection.serve();
        }
      }
      delivering = false;
      thread.park(Scheduler.NEVER);
    }
  }

  /** Tells its thread that a socket has bytes or room. */
  void rouse() {
    if (thread != null) {
      thread.unpark();
    }
  }

  void send(int peer, Packet packet) {
    Connection connection = connection(peer);
    if (!connection.ended) {
      connection.stream.add(packet);
      connection.stream.flush();
    }
  }

  boolean isConnected(int peer) {
    Connection connection = connections[peer];
    return connection != null && !connection.ended && connection.ending != Fate.UNREACHABLE;
  }

  Fate fate(int peer) {
    Connection connection = connections[peer];
    return connection != null && connection.ended ? connection.ending : Fate.PRESENT;
  }

  /** Says goodbye, waits a while for all to be written, and hangs up. */
  void close() {
    List<Connection> open = Arrays.stream(connections).filter(Objects::nonNull).toList();
    open.forEach(each -> send(each.peer, Packet.control(Packet.Type.GOODBYE, 0, NOTHING)));
    for (long waited = 0, nap = 100 * Scheduler.MICROSECOND;
        waited < Scenario.TIMEOUT_NANOS && !open.stream().allMatch(Connection::isFlushed);
        waited += nap, nap += nap / 4) {
      Task.current.pass(nap);
    }
    hangUp();
  }

  /** Closes its sockets, as the kernel does when a process ends. */
  void hangUp() {
    hungUp = true;
    Arrays.stream(connections).filter(Objects::nonNull).forEach(each -> each.socket.close());
  }
}
