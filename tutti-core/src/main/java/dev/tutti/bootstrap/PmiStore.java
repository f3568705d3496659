package dev.tutti.bootstrap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tutti.config.Variables;
import dev.tutti.os.InheritedSocket;
import dev.tutti.store.Patience;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A client of PMI-1, as Flux's RFC 13 describes it: each request and each reply is a line of {@code
 * key=value} words.
 *
 * <p>Values are short, so a payload goes in Base64 as numbered pieces. A mark in front of each says
 * whether another follows.
 */
final class PmiStore implements LauncherStore {
  private static final char MORE = 'm';
  private static final char LAST = 'l';

  /** With the longest name and key, a request stays within MPICH's lines of 1024 bytes. */
  private static final int MAX_PIECE_CHARS = 640;

  private static final int MAX_REPLY_CHARS = 8192;

  private final Wire wire;
  private final int rank;
  private final int size;
  private final String name;
  private final int pieceChars;

  private PmiStore(Wire wire, int rank, int size) throws IOException {
    this.wire = wire;
    this.rank = rank;
    this.size = size;
    wire.ask("init pmi_version=1 pmi_subversion=1", "response_to_init");
    // The limit counts C's terminator, and the mark takes one more.
    int room = wire.ask("get_maxes", "maxes").number("vallen_max") - 2;
    pieceChars = Math.clamp(room, 1, MAX_PIECE_CHARS);
    name = wire.ask("get_my_kvsname", "my_kvsname").text("kvsname");
  }

  static PmiStore onDescriptor(Launch launch, Variables variables) throws IOException {
    InheritedSocket socket =
        variables.parse("PMI_FD", "", text -> new InheritedSocket(Variables.wholeNumber(text)));
    return new PmiStore(
        new Wire(socket.input(), socket.output()), launch.rank(), launch.size().orElseThrow());
  }

  static PmiStore onPort(Variables variables, Duration timeout) throws IOException {
    int id = variables.parse("PMI_ID", "", Variables::wholeNumber);
    Socket socket =
        variables
            .parse("PMI_PORT", "", LauncherAddress::parse)
            .connect(new Patience(timeout.toNanos()));
    try {
      Wire wire = new Wire(socket.getInputStream(), socket.getOutputStream());
      wire.ask("initack pmiid=" + id, "initack");
      int size = wire.receive("set").number("size");
      int rank = wire.receive("set").number("rank");
      wire.receive("set"); // The level of debugging.
      return new PmiStore(wire, rank, size);
    } catch (IOException e) {
      socket.close();
      throw e;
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
  public List<byte[]> allGather(String key, byte[] payload) throws IOException {
    put(key + "-" + rank, payload);
    wire.ask("barrier_in", "barrier_out");
    if (rank == 0) {
      List<byte[]> payloads = new ArrayList<>();
      for (int each = 0; each < size; each++) {
        payloads.add(get(key + "-" + each));
      }
      put(key + "-all", Bundle.of(payloads));
    }
    wire.ask("barrier_in", "barrier_out");
    return Bundle.split(get(key + "-all"), size);
  }

  private void put(String key, byte[] payload) throws IOException {
    String text = Base64.getUrlEncoder().withoutPadding().encodeToString(payload);
    int pieces = Math.max(1, Math.ceilDiv(text.length(), pieceChars));
    for (int piece = 0; piece < pieces; piece++) {
      int from = piece * pieceChars;
      String value =
          piece == pieces - 1
              ? LAST + text.substring(from)
              : MORE + text.substring(from, from + pieceChars);
      wire.ask("put " + locate(key, piece) + " value=" + value, "put_result");
    }
  }

  private byte[] get(String key) throws IOException {
    StringBuilder text = new StringBuilder();
    String value;
    int piece = 0;
    do {
      value = wire.ask("get " + locate(key, piece++), "get_result").text("value");
      text.append(value, 1, value.length());
    } while (value.charAt(0) == MORE);
    return Base64.getUrlDecoder().decode(text.toString());
  }

  private String locate(String key, int piece) {
    return "kvsname=" + name + " key=" + key + "-" + piece;
  }

  @Override
  public void leave() throws IOException {
    wire.ask("finalize", "finalize_ack");
  }

  private record Wire(InputStream in, OutputStream out) {
    Wire {
      in = new BufferedInputStream(in);
    }

    Reply ask(String request, String expected) throws IOException {
      out.write(("cmd=" + request + "\n").getBytes(US_ASCII));
      return receive(expected);
    }

    Reply receive(String expected) throws IOException {
      Map<String, String> fields = new HashMap<>();
      for (String word : readLine().split(" ", -1)) {
        String[] sides = word.split("=", 2);
        if (sides.length == 2 && !sides[1].isEmpty()) {
          fields.put(sides[0], sides[1]);
        }
      }
      // Intel MPI leaves rc out when all is well.
      if (!expected.equals(fields.get("cmd")) || !fields.getOrDefault("rc", "0").equals("0")) {
        fields.remove("value"); // It may be part of a secret.
        throw new IOException("the launcher's PMI answered " + fields + " in place of " + expected);
      }
      return new Reply(fields);
    }

    private String readLine() throws IOException {
      StringBuilder line = new StringBuilder();
      for (int next = in.read(); next != '\n'; next = in.read()) {
        if (next < 0) {
          throw new EOFException("the launcher closed its PMI connection");
        }
        if (line.length() == MAX_REPLY_CHARS) {
          throw new IOException("the launcher's PMI sent a line too long to be a reply");
        }
        line.append((char) next);
      }
      return line.toString();
    }
  }

  private record Reply(Map<String, String> fields) {
    String text(String field) throws IOException {
      String value = fields.get(field);
      if (value == null) {
        throw new IOException("the launcher's PMI left " + field + " out of " + fields);
      }
      return value;
    }

    int number(String field) throws IOException {
      try {
        return Variables.wholeNumber(text(field));
      } catch (IllegalArgumentException e) {
        throw new IOException("the launcher's PMI gave no number as " + field + " in " + fields, e);
      }
    }
  }
}
