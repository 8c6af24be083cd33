// Opens one strategy: the reason for its status, its figures and, where the page holds them, its curves.
const view = document.getElementById("view");
const drawn = document.getElementById("view-about") && {
  ...(await (await unpack("view-about")).json()),
  figures: new Float32Array(await (await unpack("view-figures")).arrayBuffer()),
  codes: new Int16Array(await (await unpack("view-codes")).arrayBuffer()),
};
let opener = null;

// The layout is that of nullsift/report/views.py.
function seriesOf(place) {
  const own = (all) => all.subarray((place * all.length) / drawn.rows.length, ((place + 1) * all.length) / drawn.rows.length);
  const [figures, codes] = [own(drawn.figures), own(drawn.codes)];
  let at = 0;
  const series = [...Array(4).fill(drawn.dates), drawn.years, drawn.years].map(({ length }, k) =>
    Array.from(codes.subarray(at, (at += length)), (code) => (code === -32768 ? NaN : code * figures[k])),
  );
  return { series, turnover: figures[6], erasing: figures[7], betas: [...figures.subarray(8)] };
}

function yearsTable(own, theirs, rival) {
  const cells = (tag, texts) => texts.map((text) => element(tag, { class: "number" }, text));
  const rows = drawn.years.flatMap((year, k) => {
    const returns = rival ? [own[k], theirs[k], own[k] - theirs[k]] : [own[k]];
    const figures = cells("td", returns.map((value) => figure(value, "return")));
    return Number.isFinite(own[k]) ? element("tr", {}, element("th", { scope: "row" }, year), ...figures) : [];
  });
  const head = element("tr", {}, element("th", {}, "Year"), ...cells("th", rival ? ["Strategy", rival, "Ahead by"] : ["Strategy"]));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.reverse()));
  const region = element("div", { class: "scroll years", role: "region", "aria-label": "Returns by year", tabindex: 0 }, table);
  return element("figure", { class: "chart" }, element("h3", {}, "By year"), region);
}

function charts({ series }) {
  const life = series[0].flatMap((value, k) => (Number.isFinite(value) ? k : []));
  const [dates, growth, theirs, falls, ratios] = [drawn.dates, ...series].map((each) => each.slice(life[0], life.at(-1) + 1));
  const { rival } = view.dataset;
  const lines = [...(rival ? [[rival, "luck", theirs]] : []), ["Strategy", "found", growth]];
  const window = `Its information ratio over the ${figure(drawn.window, "count")} periods before each date.`;
  return [
    lineChart("Growth", "What 1 became, on a logarithmic scale.", dates, lines, "growth"),
    lineChart("Drawdowns", "How far it stood below its peak.", dates, [["Strategy", "bad", falls]], "percent"),
    lineChart("Rolling ratio", window, dates, [["Strategy", "found", ratios]], "plain"),
    yearsTable(series[4], series[5], rival),
  ];
}

function furtherFigures({ turnover, erasing, betas }) {
  const costs = turnover > 0
    ? [["Turnover a year", figure(turnover, "amount")], ["Cost that erases it", `${figure(10000 * erasing, "amount")} bp`]]
    : [["Costs", "no turnover given"]];
  const named = betas.map((beta, k) => [k ? `Beta to factor ${k}` : "Beta to the benchmark", figure(beta, "ratio")]);
  return [...named.filter((_, k) => Number.isFinite(betas[k])), ...costs];
}

function openView(row) {
  const place = drawn ? drawn.rows.indexOf(row) : -1;
  const own = place < 0 ? null : seriesOf(place);
  for (const cell of view.querySelectorAll("[data-cell]")) {
    cell.textContent = byKey.has(cell.dataset.cell) ? cellText(byKey.get(cell.dataset.cell), row) : "";
  }
  for (const reason of view.querySelectorAll("[data-status]")) reason.hidden = reason.dataset.status !== statuses[row];
  view.querySelector("[data-note]").hidden = !byKey.get("note")?.values[row];
  view.querySelector("[data-undrawn]")?.toggleAttribute("hidden", Boolean(own));
  const shown = columns.slice(2).filter(({ key, values }) => values[row] !== null && key !== "note" && !(own && key === "beta"));
  const figures = [...shown.map((column) => [column.title, cellText(column, row)]), ...(own ? furtherFigures(own) : [])];
  view.querySelector(".figures").replaceChildren(...figures.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text))));
  view.querySelector(".pair").replaceChildren(...(own ? charts(own) : []));
  view.hidden = false;
  view.focus({ preventScroll: true });
  view.scrollIntoView();
}

function closeView() {
  view.hidden = true;
  opener?.focus();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-strategy]");
  const row = link ? names.indexOf(link.dataset.strategy) : -1;
  if (row < 0) return;
  event.preventDefault();
  opener = link;
  openView(row);
});
view.querySelector("button").addEventListener("click", closeView);
view.addEventListener("keydown", (event) => event.key === "Escape" && closeView());
controls.hidden = false;
