package dev.tutti.bootstrap;

import java.io.IOException;
import java.util.List;

/** This process's connection to PMI or PMIx. Its calls may block for ever. */
interface LauncherStore {
  int rank();

  int size();

  /** Puts the payload under a key that is new, waits for all ranks to do so, and gets theirs. */
  List<byte[]> allGather(String key, byte[] payload) throws IOException;

  /**
   * Returns the ranks that hold up an all-gather, or none if the protocol cannot tell. It takes a
   * few seconds at most.
   */
  default int[] absentFrom(String key) throws InterruptedException {
    return new int[0];
  }

  /** Tells the launcher that this process's end is no crash. There is no way back in. */
  void leave() throws IOException;
}
