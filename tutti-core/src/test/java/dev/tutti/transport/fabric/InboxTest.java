package dev.tutti.transport.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void framesComeOutInSequenceWhateverTheOrderOfArrival(int seed) {
    FramePool pool = new FramePool(Arena.ofAuto());
    List<Frame> frames = Stream.generate(() -> pool.take(0)).limit(1000).toList();
    List<Frame> arrivals = new ArrayList<>(frames);
    for (int start = 0; start < 1000; start += 100) {
      Collections.shuffle(arrivals.subList(start, start + 100), new Random(seed + start));
    }
    Inbox inbox = new Inbox();
    List<Frame> read = new ArrayList<>();
    for (Frame arrival : arrivals) {
      assertThat(inbox.add(arrival.id, arrival)).isTrue();
      assertThat(inbox.add(arrival.id, arrival)).as("a duplicate").isFalse();
      Stream.generate(inbox::poll).takeWhile(Objects::nonNull).forEach(read::add);
    }
    assertThat(read).isEqualTo(frames);
    assertThat(inbox.add(999, frames.getFirst())).as("one already read").isFalse();
  }
}
