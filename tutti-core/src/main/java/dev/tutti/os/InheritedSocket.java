package dev.tutti.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** A connected, blocking socket that this process knows only by its descriptor's number. */
public final class InheritedSocket {
  private static final int MSG_NOSIGNAL = 0x4000;

  private final int descriptor;

  /** Refuses, with an {@link IllegalArgumentException}, a descriptor that it cannot use. */
  public InheritedSocket(int descriptor) {
    if (!Syscall.available()) {
      throw new IllegalArgumentException(
          "using it needs Linux and --enable-native-access=ALL-UNNAMED; otherwise set TUTTI_RENDEZVOUS");
    }
    if (!isSocket(descriptor)) {
      throw new IllegalArgumentException(
          "this process did not inherit such a socket. Have each wrapper between the launcher and java keep it open, or set TUTTI_RENDEZVOUS");
    }
    this.descriptor = descriptor;
  }

  private static boolean isSocket(int descriptor) {
    try {
      Path target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor));
      return target.toString().startsWith("socket:");
    } catch (IOException closed) {
      return false;
    }
  }

  public InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] into, int at, int length) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
          MemorySegment buffer = arena.allocate(length);
          int count = transfer(Syscall.RECVFROM, buffer, 0);
          MemorySegment.copy(buffer, JAVA_BYTE, 0, into, at, count);
          return count == 0 && length > 0 ? -1 : count;
        }
      }
    };
  }

  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] from, int at, int length) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
          MemorySegment unsent = arena.allocate(length);
          MemorySegment.copy(from, at, unsent, JAVA_BYTE, 0, length);
          while (unsent.byteSize() > 0) {
            unsent = unsent.asSlice(transfer(Syscall.SENDTO, unsent, MSG_NOSIGNAL));
          }
        }
      }
    };
  }

  private int transfer(Syscall call, MemorySegment buffer, int flags) throws IOException {
    long count = call.call(buffer, descriptor, buffer.address(), buffer.byteSize(), flags, 0, 0);
    if (count < 0) {
      throw new IOException("the connection on descriptor " + descriptor + " is broken");
    }
    return (int) count;
  }
}
