package dev.tutti.transport;

import java.util.function.IntConsumer;

/** A network that carries channels' frames in place of TCP, and moves only while it is polled. */
public interface Fabric extends AutoCloseable {
  /** Names the library and the hardware in use, for people. */
  String description();

  /** Returns the same bypass each time. */
  Bypass to(int peer);

  /** Returns the longest payload that every rank can send and receive. */
  int maxPayloadBytes();

  /** Makes progress, names each peer whose bypass has news, and returns whether there was any. */
  boolean poll(IntConsumer news);

  /** Returns whether a bypass has made it progress since the last call. */
  boolean wasDriven();

  /** After this it touches no frame. */
  @Override
  void close();
}
