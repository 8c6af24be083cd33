// Line charts over dates, in the markup and style of chart.html.j2.
function roundTicks(low, high) {
  const rough = (high - low) / 4.5;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((multiple) => decade * multiple >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(10));
}

// Each scale gives its ticks, as pairs of a value and a label. Growth is given as its logarithm.
const labelled = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 4 }).replace("-", "−");
const SCALES = {
  plain: (low, high) => roundTicks(low, high).map((value) => [value, labelled(value)]),
  percent: (low, high) => roundTicks(low, high).map((value) => [value, `${labelled(100 * value)}%`]),
  growth(low, high) {
    if (high - low < Math.log(10)) return roundTicks(Math.exp(low), Math.exp(high)).map((v) => [Math.log(v), labelled(v)]);
    const decades = [...new Set(roundTicks(low / Math.LN10, high / Math.LN10).map(Math.round))];
    const values = high - low < Math.log(200) ? decades.flatMap((n) => [0.3 * 10 ** n, 10 ** n, 3 * 10 ** n]) : decades.map((n) => 10 ** n);
    const label = (value) => (value < 1e-3 || value > 1e5 ? value.toExponential(0) : labelled(value));
    return [...new Map(values.map((value) => [label(value), Math.log(value)]))].map(([text, at]) => [at, text]).filter(([at]) => low <= at && at <= high);
  },
};

// `lines` are triples of a label, a style and a value for each date.
function lineChart(title, caption, dates, lines, scale) {
  const values = lines.flatMap((line) => line[2]).filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const margin = 0.03 * (most - least) || 0.01;
  const [low, high, last] = [least - margin, most + margin, Math.max(dates.length - 1, 1)];
  const top = (value) => (100 * (high - value)) / (high - low);
  const picture = element("svg", { role: "img", "aria-label": `${title}. ${caption}` });
  const ticks = SCALES[scale](low, high);
  for (const [value, label] of ticks) {
    const y = `${top(value)}%`;
    picture.append(element("line", { class: value ? "rule" : "zero", x2: "100%", y1: y, y2: y }));
    picture.append(element("text", { x: -6, y, dy: "0.35em", "text-anchor": "end" }, label));
  }
  for (const [k, anchor] of [[0, "start"], [Math.round(last / 2), "middle"], [last, "end"]]) {
    const x = `${(100 * k) / last}%`;
    picture.append(element("line", { class: "rule", x1: x, x2: x, y2: "100%" }));
    picture.append(element("text", { x, y: "100%", dy: "1.5em", "text-anchor": anchor }, (dates[k] ?? "").split("T")[0]));
  }
  const legend = element("ul", { class: "legend" });
  for (const [label, style, series] of lines) {
    const points = series.flatMap((value, k) => (Number.isFinite(value) ? `${(100 * k) / last},${top(value)}` : [])).join(" ");
    const stretched = { "aria-hidden": true, viewBox: "0 0 100 100", preserveAspectRatio: "none", class: `line ${style}` };
    picture.append(element("svg", stretched, element("polyline", { points })));
    const sample = element("svg", { "aria-hidden": true, class: `line ${style}` }, element("line", { x2: "100%", y1: "50%", y2: "50%" }));
    legend.prepend(element("li", {}, sample, label));
  }
  const room = Math.max(4, ...ticks.map(([, label]) => label.length)) + 1.5;
  const plot = element("div", { class: "plot", style: `padding-top: 10px; padding-left: ${room}ch` }, picture);
  return element("figure", { class: "chart" }, element("h3", {}, title), legend, plot, element("figcaption", {}, caption));
}
