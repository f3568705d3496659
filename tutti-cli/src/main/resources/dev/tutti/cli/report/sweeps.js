// Colours that stay apart for colour-blind readers; further series repeat them with dashes.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const TIMES = {
  "mean": "TIME_US", "median": "P50_US", "90th percentile": "P90_US", "99th percentile": "P99_US",
  "99.9th percentile": "P999_US", "longest": "MAX_US", "first call": "FIRST_US",
};
const ALL = "all";

const collectiveOf = run => run.collective || "not named";
const dataOf = m => [m.type, m.op === "none" ? "" : m.op, m.root < 0 ? "" : `root ${m.root}`].filter(Boolean).join(" ");
const placementOf = m => m.inPlace ? "in place" : "out of place";

function showSweeps(parent, runs) {
  addSection(parent, "Runs", runs.flatMap(run => run.warnings.map(text => warning(`${run.name}: ${text}`))), runTable(runs));
  const all = runs.flatMap(run => run.measurements);
  if (all.length === 0) return;
  const controls = element("div", { className: "controls" });
  const body = element("div", {});
  addSection(parent, "Time and bandwidth by size", controls, body);

  // Everything is shown at first, unless that is more than the colours can tell apart.
  const crowded = seriesOf(runs, ALL, ALL, placementOf(all[0])).length > COLOURS.length;
  const orAll = values => values.length < 2 ? values : crowded ? [...values, ALL] : [ALL, ...values];
  const collective = addChoice(controls, "Collective", orAll(distinct(runs.filter(run => run.measurements.length).map(collectiveOf))));
  const kind = addChoice(controls, "Data", orAll(distinct(all.map(dataOf))));
  const placement = addChoice(controls, "Buffers", distinct(all.map(placementOf)));
  const time = addChoice(controls, "Time", Object.keys(TIMES).filter(name => all.some(m => TIMES[name] in m.figures)));
  let charts = [];
  const draw = () => {
    charts.forEach(chart => chart.destroy());
    charts = compare(body, seriesOf(runs, collective.value, kind.value, placement.value), time.value);
  };
  controls.onchange = draw;
  draw();
  new ResizeObserver(() => charts.forEach(chart => chart.setSize(chartSize(chart.root.parentNode)))).observe(body);
}

function addChoice(controls, label, values) {
  const select = element("select", { name: label }, values.map(value => element("option", { value }, value)));
  if (values.length > 1) controls.append(element("label", {}, label, select));
  return select;
}

function runTable(runs) {
  const headings = ["Ranks", "Hosts", "Sizes", "Least time (µs)", "Peak bus bandwidth (GB/s)", "Wrong elements"];
  return table("figures",
    row(heading("Run", "text"), heading("Collective", "text"), headings.map(text => heading(text))),
    runs.map(run => {
      const filled = run.measurements.filter(m => m.bytes > 0);
      const least = pick => filled.reduce((best, m) => Math.min(best, pick(m)), Infinity);
      const checked = run.measurements.filter(m => "WRONG" in m.figures);
      const wrong = checked.reduce((sum, m) => sum + m.figures.WRONG, 0);
      return row(cell(run.name, "text"), cell(collectiveOf(run), "text"), cell(run.ranks || "–"), cell(run.hosts || "–"),
        cell(filled.length ? `${size(least(m => m.bytes))} to ${size(-least(m => -m.bytes))}` : "–"),
        cell(figure(least(m => m.figures.TIME_US))), cell(figure(-least(m => -m.figures.BUSBW_GB_S))),
        cell(checked.length ? figure(wrong) : "not counted", wrong > 0 ? "bad" : ""));
    }));
}

/** Returns a series for each run and kind of data, labelled with what tells it from the others. */
function seriesOf(runs, collective, kind, placement) {
  const series = runs.filter(run => collective === ALL || collectiveOf(run) === collective).flatMap(run =>
    [...Map.groupBy(run.measurements.filter(m => placementOf(m) === placement), dataOf)]
      .filter(([data]) => kind === ALL || data === kind)
      .map(([data, measurements]) => ({ parts: [run.name, run.collective, data], bySize: Map.groupBy(measurements, m => m.bytes) })));
  const tells = part => part === 0 || distinct(series.map(each => each.parts[part])).length > 1;
  const telling = [0, 1, 2].filter(tells);
  return series.map(({ parts, bySize }, index) => ({
    label: telling.map(part => parts[part]).filter(Boolean).join(" · "),
    colour: COLOURS[index % COLOURS.length],
    dash: index < COLOURS.length ? [] : [3 * Math.floor(index / COLOURS.length) + 3, 4],
    sizes: [...bySize.keys()],
    at: (bytes, metric) => median((bySize.get(bytes) ?? []).map(m => m.figures[metric])),
  }));
}

/** Fills an element with both charts and the table, and returns the charts. */
function compare(body, series, time) {
  const sizes = distinct(series.flatMap(each => each.sizes)).filter(bytes => bytes > 0).sort((a, b) => a - b);
  if (sizes.length === 0) {
    body.replaceChildren(note("No run has such results."));
    return [];
  }
  const left = element("div", {}, element("h3", {}, `Time of a call, ${time} (µs)`));
  const right = element("div", {}, element("h3", {}, "Bus bandwidth (GB/s)"));
  body.replaceChildren(element("div", { className: "pair" }, left, right),
    element("h3", {}, "Side by side"), sideBySide(series, sizes, TIMES[time]),
    note("Speed is relative to the first run. Of repeated sizes the median is shown, and empty calls are left out."));
  return [chart(left, series, sizes, TIMES[time], true), chart(right, series, sizes, "BUSBW_GB_S", false)];
}

const chartSize = parent => ({ width: parent.clientWidth, height: 340 });

function chart(parent, series, sizes, metric, logarithmic) {
  const axis = { stroke: "#5d6878", grid: { stroke: "#eceff3", width: 1 }, ticks: { show: false } };
  const powers = sizes.map(Math.log2);
  const columns = series.map(each => sizes.map(bytes => each.at(bytes, metric)).map(value => logarithmic && value <= 0 ? null : value));
  const digit = value => Math.round(value / 10 ** Math.floor(Math.log10(value) + 1e-9));
  // Label each decade, and its 2 and 5 where there is room.
  const logTicks = (_, ticks) => ticks.map(value => (ticks.length > 28 ? [1] : [1, 2, 5]).includes(digit(value)) ? value : null);
  return new uPlot({
    ...chartSize(parent),
    padding: [10, 24, 0, 0],
    scales: {
      x: { time: false, range: (_, least, most) => [Math.floor(least) - 0.3, Math.ceil(most) + 0.3] },
      y: logarithmic ? { distr: 3 } : { range: (_, least, most) => [0, most * 1.08 || 1] },
    },
    axes: [
      { ...axis, size: 32, space: 62, incrs: [1, 2, 5, 10], values: (_, ticks) => ticks.map(power => size(2 ** power)) },
      { ...axis, size: 72, ...(logarithmic ? { filter: logTicks } : {}), values: (_, ticks) => ticks.map(value => value == null ? "" : figure(value)) },
    ],
    series: [
      { label: "Size", value: (_, power) => power == null ? "under the pointer" : size(Math.round(2 ** power)) },
      ...series.map(each => ({
        label: each.label, stroke: each.colour, dash: each.dash, width: 2, spanGaps: true,
        points: { show: sizes.length < 100, size: 5, fill: each.colour },
        value: (_, value) => value == null ? "" : figure(value),
      })),
    ],
  }, [powers, ...columns], parent);
}

function sideBySide(series, sizes, metric) {
  const swatch = colour => element("span", { className: "swatch", style: `background: ${colour}` });
  const speed = ratio => ratio > 0 && Number.isFinite(ratio)
    ? cell(`${ratio.toFixed(2)}×`, ratio > 1.1 ? "good" : ratio < 1 / 1.1 ? "bad" : "") : cell("–");
  return table("figures",
    [
      row(heading(""), series.map((each, index) =>
        element("th", { className: "group first", colSpan: index ? 3 : 2 }, swatch(each.colour), each.label))),
      row(heading("Size"), series.flatMap((_, index) => [heading("µs", "first"), heading("GB/s"), index ? heading("Speed") : null])),
    ],
    sizes.map(bytes => row(cell(size(bytes)), series.flatMap((each, index) => [
      cell(figure(each.at(bytes, metric)), "first"),
      cell(figure(each.at(bytes, "BUSBW_GB_S"))),
      index ? speed(series[0].at(bytes, metric) / each.at(bytes, metric)) : null,
    ]))));
}
