package dev.tutti.cli.run;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stream that many writers share, and in which no line holds the bytes of two. */
final class LineSink {
  private final OutputStream out;
  private final Consumer<IOException> onBroken;
  private @Nullable Object ownerOfOpenLine;
  private boolean broken;

  /** After its first failure, which goes to {@code onBroken}, the sink discards everything. */
  LineSink(OutputStream out, Consumer<IOException> onBroken) {
    this.out = new BufferedOutputStream(out);
    this.onBroken = onBroken;
  }

  /** Writes the first {@code length} bytes of {@code text}, with {@code tag} before each line. */
  @SuppressWarnings("ReferenceEquality") // Writers are told apart by identity.
  synchronized void write(Object writer, byte[] tag, byte[] text, int length) {
    if (broken || length == 0) {
      return;
    }
    try {
      if (ownerOfOpenLine != null && ownerOfOpenLine != writer) {
        out.write('\n');
        ownerOfOpenLine = null;
      }
      for (int start = 0, end = 1; end <= length; end++) {
        boolean endsLine = text[end - 1] == '\n';
        if (endsLine || end == length) {
          if (ownerOfOpenLine == null) {
            out.write(tag);
          }
          out.write(text, start, end - start);
          ownerOfOpenLine = endsLine ? null : writer;
          start = end;
        }
      }
      out.flush();
    } catch (IOException e) {
      broken = true;
      onBroken.accept(e);
    }
  }
}
