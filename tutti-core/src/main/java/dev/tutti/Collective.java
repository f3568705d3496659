package dev.tutti;

import java.util.Locale;
import java.util.regex.Pattern;

/** The collectives, by the names that settings and error messages use. */
public enum Collective {
  BARRIER,
  BROADCAST,
  REDUCE,
  ALL_REDUCE,
  ALL_GATHER,
  ALL_GATHER_V,
  REDUCE_SCATTER,
  REDUCE_SCATTER_V,
  ALL_TO_ALL,
  ALL_TO_ALL_V,
  GATHER,
  GATHER_V,
  SCATTER,
  SCATTER_V,
  SCAN,
  EXCLUSIVE_SCAN;

  /** Returns the name of the method that makes this call, such as {@code allGatherV}. */
  public String methodName() {
    return Pattern.compile("_(.)")
        .matcher(name().toLowerCase(Locale.ROOT))
        .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }
}
