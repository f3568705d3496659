function showTrace(parent, trace) {
  const straggler = trace.ranks.find(rank => rank.rank === trace.straggler);
  addSection(parent, `Trace: ${trace.name}`,
    trace.damage.map(warning),
    note(`Ranks: ${trace.size}. Hosts: ${trace.hosts}. Length: ${duration(trace.nanos)}.`),
    trace.notes.map(note),
    element("h3", {}, "Calls of all ranks"), tallyTable(trace.tally),
    element("h3", {}, "Waiting by rank"),
    note(straggler
      ? `Rank ${straggler.rank} on ${straggler.host} kept the others waiting longest: it came last to `
        + `${figure(straggler.timesLast)} of ${figure(trace.meetings)} collectives, by ${duration(straggler.delayNanos)} in all.`
      : "No rank waited for another."),
    waitingTable(trace.ranks, straggler));
}

function duration(nanos) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(nanos) / 3)));
  return nanos === 0 ? "0" : `${figure(nanos / 1000 ** unit)} ${["ns", "µs", "ms", "s"][unit]}`;
}

/** A figure, and then a bar of its share. */
function barCells(text, share, colour) {
  const bar = element("div", { style: `width: ${100 * (share || 0)}%; background: ${colour}` });
  return [cell(text), cell(bar, "bar")];
}

function tallyTable(tally) {
  return table("figures",
    row(heading("Call", "text"), ["Share", "", "Time", "Calls", "Mean", "Least", "Longest", "Bytes", "Errors"].map(text => heading(text))),
    tally.map(({ label, row: calls }) => row(cell(label, "text"),
      barCells(`${(100 * calls.share).toFixed(1)}%`, calls.share, COLOURS[0]),
      cell(duration(calls.nanos)), cell(figure(calls.calls)),
      [calls.nanos / calls.calls, calls.minNanos, calls.maxNanos].map(nanos => cell(duration(nanos))),
      cell(size(calls.bytes)), cell(figure(calls.errors), calls.errors > 0 ? "bad" : ""))));
}

function waitingTable(ranks, straggler) {
  const longest = ranks.reduce((most, rank) => Math.max(most, rank.waitedNanos, rank.delayNanos), 0);
  const bar = (nanos, colour) => barCells(duration(nanos), nanos / longest, colour);
  return table("figures",
    row(heading("Rank"), heading("Host", "text"),
      ["Waited for others", "", "Kept others waiting", "", "Of that, in GC", "Came last"].map(text => heading(text))),
    ranks.map(rank => row(cell(rank.rank, rank === straggler ? "bad" : ""), cell(rank.host, "text"),
      bar(rank.waitedNanos, COLOURS[0]), bar(rank.delayNanos, COLOURS[1]),
      cell(duration(rank.delayInGcNanos)), cell(figure(rank.timesLast)))));
}
