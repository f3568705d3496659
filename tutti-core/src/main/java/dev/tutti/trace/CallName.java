package dev.tutti.trace;

import dev.tutti.Collective;

/** The methods that are recorded. Files hold the ordinals, so the order is part of the format. */
public enum CallName {
  BARRIER("barrier"),
  BROADCAST("broadcast"),
  REDUCE("reduce"),
  ALL_REDUCE("allReduce"),
  ALL_GATHER("allGather"),
  ALL_GATHER_V("allGatherV"),
  REDUCE_SCATTER("reduceScatter"),
  REDUCE_SCATTER_V("reduceScatterV"),
  ALL_TO_ALL("allToAll"),
  ALL_TO_ALL_V("allToAllV"),
  GATHER("gather"),
  GATHER_V("gatherV"),
  SCATTER("scatter"),
  SCATTER_V("scatterV"),
  SCAN("scan"),
  EXCLUSIVE_SCAN("exclusiveScan"),
  BROADCAST_BYTES("broadcastBytes"),
  ALL_GATHER_BYTES("allGatherBytes"),
  SPLIT("split"),
  SEND("send"),
  RECEIVE("receive"),
  SEND_RECEIVE("sendReceive"),
  EXCHANGE("exchange"),
  SUBGROUP("subgroup"),
  SHRINK("shrink"),
  CLOSE("close"),
  /** A barrier of Tutti's own, from which a reader aligns the clocks. */
  CLOCK_CHECK("clockCheck");

  private static final CallName[] ALL = values();

  private final String method;

  CallName(String method) {
    this.method = method;
  }

  public static CallName of(Collective collective) {
    return ALL[collective.ordinal()];
  }

  /** Returns whether its sequence number is one that all of a group's ranks share. */
  public boolean isCollective() {
    return compareTo(SPLIT) <= 0;
  }

  @Override
  public String toString() {
    return method;
  }
}
