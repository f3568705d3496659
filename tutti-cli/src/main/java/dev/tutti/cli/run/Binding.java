package dev.tutti.cli.run;

/** Whether ranks are tied to CPUs. */
public enum Binding {
  /** Each rank gets its own equal share of the CPUs, if there are at least as many as ranks. */
  AUTO,
  /** The operating system places the ranks. */
  NONE
}
