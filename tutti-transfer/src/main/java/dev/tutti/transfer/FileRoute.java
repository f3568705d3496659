package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads and writes local files, on a thread that no interrupt can reach to close them. */
final class FileRoute extends DirectRoute {
  FileRoute(Node node) {
    super(node);
  }

  @Override
  public String name() {
    return "file";
  }

  @Override
  public void start(Run run) {
    Thread.ofVirtual().name("tutti-file-transfer").start(() -> super.start(run));
  }

  @Override
  void move(Run run) throws IOException {
    Pieces pieces = run.pieces;
    for (int index = 0; index < pieces.count() && !run.isStopped(); index++) {
      FileChannel file = requireNonNull(((LocalRegion) pieces.far().region(index)).backing.file());
      ByteBuffer memory = pieces.nearBuffer(index);
      while (memory.hasRemaining()) {
        long position = pieces.far().offset(index) + memory.position();
        if ((run.writes ? file.write(memory, position) : file.read(memory, position)) < 0) {
          throw new EOFException(pieces.far().region(index) + " has become shorter");
        }
      }
    }
  }
}
