const MAX_NUMBERED_HOSTS = 10;
const MAX_FINDINGS = 20;

function showHeatMap(parent, map) {
  const hosts = distinct(map.links.flatMap(link => [link.from, link.to]));
  const slow = new Set(map.slow.map(link => pairKey(link.from, link.to)));
  const fastest = map.links.reduce((most, link) => Math.max(most, link.bandwidth), 0);
  const longest = map.links.reduce((most, link) => Math.max(most, link.latencyMicros), 0);
  const unlisted = map.findings.length - MAX_FINDINGS;
  addSection(parent, `Links: ${map.name}`,
    map.findings.slice(0, MAX_FINDINGS).map(warning),
    unlisted > 0 ? warning(`And ${unlisted} more.`) : null,
    note(`${map.hosts} hosts. A typical link carries ${figure(map.typical)} GB/s; `
      + (map.findings.length > 0 ? "those below half of that are red. " : "none is below half of that. ")
      + "Rows send, columns receive, and darker is more."
      + (hosts.length < map.hosts ? ` The ${hosts.length} hosts with the most slow links are shown.` : "")),
    element("div", { className: hosts.length <= 50 ? "pair" : "" },
      heatGrid(`Bandwidth (GB/s), ${size(map.links[0].bytes)} messages`, hosts, map.links, link => ({
        value: link.bandwidth, share: link.bandwidth / fastest, hue: 212, slow: slow.has(pairKey(link.from, link.to)),
      })),
      heatGrid("Latency (µs)", hosts, map.links, link => ({
        value: link.latencyMicros, share: link.latencyMicros / longest, hue: 268,
      }))));
}

const pairKey = (from, to) => JSON.stringify([from, to]);

function heatGrid(title, hosts, links, describe) {
  const byPair = new Map(links.map(link => [pairKey(link.from, link.to), link]));
  const numbered = hosts.length <= MAX_NUMBERED_HOSTS;
  const grid = table(hosts.length > 24 ? "heat dense" : "heat",
    row(heading(""), hosts.map(host => heading(element("span", {}, host)))),
    hosts.map(from => row(heading(from), hosts.map(to => {
      const link = byPair.get(pairKey(from, to));
      return link ? heatCell(link, describe(link), numbered) : cell("");
    }))));
  grid.style.setProperty("--cell", `${Math.max(8, Math.min(64, Math.floor(440 / hosts.length)))}px`);
  return element("div", {}, element("h3", {}, title), grid);
}

function heatCell(link, { value, share, hue, slow }, numbered) {
  const made = cell(numbered ? figure(value) : "", slow ? "slow" : "");
  const lightness = 98 - 32 * share; // Pale, so that the slow links stand out.
  made.title = `${link.from} → ${link.to}: ${figure(link.bandwidth)} GB/s, ${figure(link.latencyMicros)} µs`;
  made.style.background = slow ? "var(--bad)" : `hsl(${hue} 55% ${lightness}%)`;
  made.style.color = slow ? "#fff" : "var(--ink)";
  return made;
}
