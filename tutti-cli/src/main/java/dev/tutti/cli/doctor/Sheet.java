package dev.tutti.cli.doctor;

/** The findings, as they are printed: facts under headings, and then problems with their cures. */
final class Sheet {
  private final StringBuilder facts = new StringBuilder();
  private final StringBuilder problems = new StringBuilder();
  private boolean fatal;

  void heading(String text) {
    facts.append(text).append('\n');
  }

  void fact(String name, Object value) {
    facts.append("  %-15s %s\n".formatted(name, value));
  }

  /** Notes what would slow a job down, or stop only some. */
  void warning(String problem, String cure) {
    problems.append("WARNING: %s\n  Cure: %s\n".formatted(problem, cure));
  }

  /** Notes what would stop any job. */
  void error(String problem, String cure) {
    fatal = true;
    problems.append("ERROR: %s\n  Cure: %s\n".formatted(problem, cure));
  }

  boolean isFatal() {
    return fatal;
  }

  void add(String moreFacts, String moreProblems) {
    facts.append(moreFacts);
    problems.append(moreProblems);
  }

  String facts() {
    return facts.toString();
  }

  String problems() {
    return problems.toString();
  }

  @Override
  public String toString() {
    String verdict =
        fatal ? "A job would fail." : problems.isEmpty() ? "No problem found." : "A job would run.";
    return facts + "\n" + problems + verdict + "\n";
  }
}
