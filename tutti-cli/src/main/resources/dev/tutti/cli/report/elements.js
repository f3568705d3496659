/** Makes an element. Strings among its children become text nodes, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child != null));
  return made;
}

const note = text => element("p", { className: "note" }, text);
const warning = text => element("p", { className: "warning" }, text);
const cell = (text, className = "") => element("td", { className }, text);
const heading = (text, className = "") => element("th", { className }, text);
const row = (...cells) => element("tr", {}, ...cells);
const distinct = values => [...new Set(values)];

function table(className, headRows, bodyRows) {
  return element("div", { className: "scroll" },
    element("table", { className }, element("thead", {}, headRows), element("tbody", {}, bodyRows)));
}

function addSection(parent, title, ...children) {
  return parent.appendChild(element("section", {}, element("h2", {}, title), ...children));
}

/** Three significant digits, or all those before the point. */
function figure(value) {
  if (value == null || !Number.isFinite(value)) return "–";
  return value.toLocaleString("en", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function size(bytes) {
  const unit = Math.max(0, Math.min(4, Math.floor(Math.log2(bytes) / 10)));
  return `${figure(bytes / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

function median(values) {
  const sorted = values.filter(value => value != null).sort((a, b) => a - b);
  return sorted.length === 0 ? null : (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
