package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import dev.tutti.os.Host;
import dev.tutti.os.Place;
import dev.tutti.os.PrivateFiles;
import dev.tutti.os.Processes;
import dev.tutti.store.FileBackend;
import dev.tutti.store.Patience;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Ranks meet in a directory. Rank 0 makes a new room there for each meeting, and a rank believes
 * only the ticket that bears its own new nonce, so nothing that an earlier meeting left can mislead
 * it. It needs neither locks nor links.
 *
 * <pre>
 * seat.r.nonce      rank r asks to be let in
 * ticket.r.nonce    rank 0's answer: the room's number, and the size
 * room.number/
 *   0.r             rank r has come, with its process id; only one process can make it
 *   n.r             its payload in round n
 *   refused         why a process was last turned away, for the errors of those that wait
 *   left.r          it has gone; the last one removes the room
 * </pre>
 */
final class FileRendezvous implements Rendezvous {
  private static final String SEAT = "seat.";
  private static final String TICKET = "ticket.";
  private static final String LEFT = "left.";
  private static final String REFUSED = "refused";
  private static final long ROLL_CALL_NANOS = 250_000_000;
  private static final int TICKET_BYTES = Long.BYTES + Integer.BYTES;

  private final Path directory;
  private final int rank;
  private final int size;
  private final Duration timeout;
  private final long nonce = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
  private final Path room;
  private final boolean isPrivate;

  /** Rank 0's record of the seats that it has answered, by what follows the prefix. */
  private final Set<String> invited = new HashSet<>();

  private final String processes = Place.ofThisProcess().processes() + " ";

  private int round;

  FileRendezvous(Path directory, int rank, int size, Duration timeout) throws IOException {
    if (Files.isRegularFile(directory)) {
      throw new IOException(directory + " is a file, but ranks need a directory to meet in");
    }
    this.directory = PrivateFiles.directory(directory);
    this.rank = rank;
    this.size = size;
    this.timeout = timeout;
    Patience patience = new Patience(Variables.nanos(timeout));
    room = rank == 0 ? PrivateFiles.directory(room(nonce)) : askForRoom(patience);
    try {
      Files.writeString(fileOf(rank), processes + Host.pid(), StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException _) {
      throw announce(Refusals.duplicate(rank, directory), room);
    }
    isPrivate =
        PrivateFiles.hasModes(directory)
            && PrivateFiles.isClosedToOthers(directory)
            && Files.getOwner(directory).equals(Files.getOwner(fileOf(rank)));
    try {
      awaitAll(patience);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    for (String guest : invited) { // What is left of these, crashed attempts have left.
      Files.deleteIfExists(directory.resolve(SEAT + guest));
      Files.deleteIfExists(directory.resolve(TICKET + guest));
    }
  }

  private Path askForRoom(Patience patience) throws IOException {
    String guest = rank + "." + nonce;
    Path seat = Files.createFile(directory.resolve(SEAT + guest));
    Path ticket = directory.resolve(TICKET + guest);
    try {
      while (!Files.exists(ticket)) {
        if (!Files.exists(seat) && Files.exists(directory)) { // Rank 0 has a full room.
          throw Refusals.duplicate(rank, directory);
        } else if (!patience.nap()) {
          throw Rendezvous.absence(rank, unseated(), timeout, directory.toString());
        }
        FileBackend.refresh(directory);
      }
      if (Files.size(ticket) != TICKET_BYTES) {
        throw new IOException(ticket + " is not from this version of Tutti");
      }
      ByteBuffer answer = ByteBuffer.wrap(Files.readAllBytes(ticket));
      Path found = room(answer.getLong());
      int hostSize = answer.getInt();
      if (hostSize != size) {
        throw announce(Refusals.otherSize(rank, size, hostSize, directory), found);
      }
      return found;
    } finally {
      Files.deleteIfExists(seat);
      Files.deleteIfExists(ticket);
    }
  }

  private IOException announce(IOException refusal, Path meeting) {
    try {
      Path draft = meeting.resolve(REFUSED + "." + nonce);
      Files.writeString(draft, String.valueOf(refusal.getMessage()));
      Files.move(draft, meeting.resolve(REFUSED), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException meetingIsOver) {
      refusal.addSuppressed(meetingIsOver);
    }
    return refusal;
  }

  /** Returns why a process is not in the room, if one has tried and failed. */
  private String refusal() throws IOException {
    Path refused = room.resolve(REFUSED);
    return round == 0 && Files.exists(refused) ? Files.readString(refused) : "";
  }

  /** Returns rank 0, and the ranks that have not asked it for a ticket. */
  private int[] unseated() throws IOException {
    Set<Integer> seated = new HashSet<>();
    for (String guest : guests()) {
      seated.add(rankOf(guest));
    }
    return IntStream.range(0, size).filter(each -> !seated.contains(each)).toArray();
  }

  /**
   * Answers new seats. That of a rank which is in the room already is for the next meeting, or else
   * a duplicate's if this meeting never fills.
   */
  private void invite() throws IOException {
    // All are judged before any is let in, so that of two twins one is refused at once.
    List<String> welcome = new ArrayList<>();
    for (String guest : guests()) {
      if (invited.contains(guest)) {
        continue;
      }
      if (!Files.exists(fileOf(rankOf(guest)))) {
        welcome.add(guest);
      } else if (refusal().isEmpty()) {
        IOException _ = announce(Refusals.duplicate(rankOf(guest), directory), room);
      }
    }
    for (String guest : welcome) {
      invited.add(guest);
      byte[] ticket = ByteBuffer.allocate(TICKET_BYTES).putLong(nonce).putInt(size).array();
      publish(ticket, directory.resolve(TICKET + guest));
    }
  }

  private List<String> guests() throws IOException {
    List<String> guests = new ArrayList<>();
    for (String name : names(directory)) {
      if (name.startsWith(SEAT) && rankOf(name.substring(SEAT.length())) > 0) {
        guests.add(name.substring(SEAT.length()));
      }
    }
    return guests;
  }

  /** Returns -1 for a name that no rank made. */
  private static int rankOf(String guest) {
    try {
      return Integer.parseInt(guest, 0, Math.max(0, guest.indexOf('.')), 10);
    } catch (NumberFormatException _) {
      return -1;
    }
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<byte[]> allGather(byte[] payload) throws IOException {
    round++;
    publish(payload, fileOf(rank));
    awaitAll(new Patience(Variables.nanos(timeout)));
    List<byte[]> payloads = new ArrayList<>();
    for (int each = 0; each < size; each++) {
      payloads.add(Files.readAllBytes(fileOf(each)));
    }
    return payloads;
  }

  private void awaitAll(Patience patience) throws IOException {
    int present = 0;
    Patience untilRollCall = new Patience(ROLL_CALL_NANOS);
    while (present < size) {
      if (Files.exists(fileOf(present))) {
        present++;
        continue;
      }
      if (rank == 0 && round == 0) {
        invite();
      }
      if (untilRollCall.remainingNanos() == 0) {
        callRoll();
        untilRollCall = new Patience(ROLL_CALL_NANOS);
      }
      if (!patience.nap()) {
        int[] absent = absentRanks();
        if (absent.length > 0) {
          throw Refusals.explain(
              Rendezvous.absence(rank, absent, timeout, directory.toString()), refusal());
        }
      }
      FileBackend.refresh(room);
    }
  }

  private int[] absentRanks() {
    return IntStream.range(0, size).filter(each -> !Files.exists(fileOf(each))).toArray();
  }

  /** Throws if this round can never end. */
  private void callRoll() throws IOException {
    if (round == 0) {
      // Nobody else can come without a ticket. If rank 0 left in order, the absent are to blame.
      if (Files.exists(fileOf(0)) && hasEnded(0) && !Files.exists(room.resolve(LEFT + 0))) {
        throw Rendezvous.loss(rank, 0, directory.toString());
      }
      return;
    }
    for (int each : absentRanks()) {
      File left = room.resolve(LEFT + each).toFile();
      if ((left.exists() || hasEnded(each)) && !Files.exists(fileOf(each))) {
        boolean _ = left.createNewFile(); // For ranks on other hosts, and so that the room goes.
        throw Rendezvous.loss(rank, each, directory.toString());
      }
    }
  }

  /** Only a rank that shares its process ids with this one can be seen to have ended. */
  private boolean hasEnded(int member) throws IOException {
    String process = Files.readString(room.resolve("0." + member));
    return process.startsWith(processes)
        && Processes.hasEnded(Long.parseLong(process.substring(processes.length())));
  }

  private void publish(byte[] bytes, Path file) throws IOException {
    Path draft = room.resolve("draft." + rank);
    Files.write(Files.createFile(draft, PrivateFiles.fileMode(draft)), bytes);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public boolean isPrivate() {
    return isPrivate;
  }

  /** Tidies up as far as it can: a file that stays behind harms nobody. */
  @Override
  public void close() {
    try {
      Files.createFile(room.resolve(LEFT + rank));
      String[] names = names(room);
      int gone = 0;
      for (String name : names) {
        gone += name.startsWith(LEFT) ? 1 : 0;
      }
      if (gone == size) {
        for (String name : names) {
          Files.deleteIfExists(room.resolve(name));
        }
        Files.deleteIfExists(room);
      }
    } catch (IOException _) {
      // Another rank or the launcher is removing it too.
    }
  }

  /** Uses {@link File}, since streams would cost a new JVM more than the whole meeting. */
  private static String[] names(Path directory) throws IOException {
    String[] names = directory.toFile().list();
    if (names == null) {
      throw new IOException("Cannot list " + directory);
    }
    return names;
  }

  private Path room(long number) {
    return directory.resolve("room." + number);
  }

  private Path fileOf(int member) {
    return room.resolve(round + "." + member);
  }
}
