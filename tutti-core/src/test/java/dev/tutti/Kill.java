package dev.tutti;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** Sends signals to processes that a test has started. */
public final class Kill {
  private Kill() {}

  /** Sends one. After {@code STOP} it waits, since threads run on until the kernel gets to them. */
  public static void signal(String name, long pid) throws IOException, InterruptedException {
    String command = "kill -%s %d".formatted(name, pid);
    if (name.equals("STOP")) {
      command +=
          "&& while grep -q '^State:.[RSD]' /proc/%d/task/*/status; do sleep 0.01; done"
              .formatted(pid);
    }
    assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
  }
}
