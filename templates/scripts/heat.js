// Redraws the heat map for any two parameters, with each other one held at a value or pooled.
const slicer = document.querySelector("[data-slice]");

function heatAxis(column, rows, { labels, groups }) {
  if (!column) return { labels: ["Ratio"], placeOf: () => 0 };
  const values = [...new Set(rows.map((row) => column.values[row]))].sort(compare);
  const size = values.length <= labels ? 1 : Math.ceil(values.length / groups);
  const places = new Map(values.map((value, k) => [value, Math.floor(k / size)]));
  const short = (value) => (typeof value === "string" ? value : +value.toPrecision(8));
  const label = (group) => [...new Set([group[0], group.at(-1)])].map(short).join(" to ");
  const count = Math.ceil(values.length / size);
  return { labels: Array.from({ length: count }, (_, k) => label(values.slice(k * size, (k + 1) * size))), placeOf: (row) => places.get(column.values[row]) };
}

function median(values) {
  const sorted = values.toSorted(compare);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function drawHeat(across, down, held, first) {
  const ratios = byKey.get("information_ratio").values;
  const fits = (row) => [across, down].every((axis) => axis?.values[row] !== null) && held.every(([column, value]) => column.values[row] === value);
  const rows = names.map((_, row) => row).filter((row) => ratios[row] !== null && fits(row));
  const [x, y] = [across, down].map((column) => heatAxis(column, rows, first));
  const cells = y.labels.map(() => x.labels.map(() => []));
  for (const row of rows) cells[y.placeOf(row)][x.placeOf(row)].push(row);
  const medians = cells.map((line) => line.map((inside) => median(inside.map((row) => ratios[row]))));
  const largest = Math.max(0, ...medians.flat().filter(Number.isFinite).map(Math.abs)) || 1;
  const cell = (inside, ratio) => {
    const own = inside.some((row) => names[row] === first.champion);
    const text = `${own ? "★ " : ""}${figure(ratio, "ratio")}${inside.some((row) => statuses[row] === "Confirmed") ? " ✓" : ""}`;
    return element("td", { class: `${ratio < 0 ? "bad" : "found"}${own ? " own" : ""}`, style: `--heat: ${Math.round((50 * Math.abs(ratio || 0)) / largest)}%` }, text);
  };
  const top = element("tr", {}, element("td"), element("th", { scope: "colgroup", colspan: x.labels.length }, across.title));
  const labels = element("tr", {}, ...[down?.title ?? "", ...x.labels].map((label) => element("th", { scope: "col" }, label)));
  const lines = cells.map((line, i) => element("tr", {}, element("th", { scope: "row" }, y.labels[i]), ...line.map((inside, j) => cell(inside, medians[i][j]))));
  const home = slicer.parentElement;
  home.querySelector(".heat").replaceChildren(element("thead", {}, top, labels), element("tbody", {}, ...lines));
  home.querySelectorAll(".key span").forEach((end, k) => (end.textContent = figure(k ? largest : -largest, "ratio")));
  const where = held.map(([column, value]) => ` ${column.title} = ${value}`);
  home.querySelector("output").textContent = `${figure(rows.length, "count")} trials${where.length ? ` with${where}` : ""}. The other parameters vary within cells.`;
}

function offerSlices() {
  const first = JSON.parse(slicer.dataset.slice);
  const distinct = (column) => [...new Set(column.values)].filter((value) => value !== null).sort(compare);
  const settings = columns.filter((column) => column.kind === "setting" && new Set(column.values).size > 1);
  const keyOf = (column) => column.key.replace(/^parameter_/, "");
  const chooser = (title, labels, chosen) => {
    const select = element("select", {}, ...labels.map((label) => element("option", {}, label)));
    select.selectedIndex = Math.max(chosen, 0);
    slicer.append(element("label", {}, `${title} `, select));
    return select;
  };
  const [titles, keys] = [settings.map((column) => column.title), settings.map(keyOf)];
  const across = chooser("Across", titles, keys.indexOf(first.columns));
  const down = chooser("Down", ["nothing", ...titles], 1 + keys.indexOf(first.rows));
  const holders = settings.map((column) => {
    const [all, own] = [distinct(column), column.values[names.indexOf(first.champion)]];
    const values = all.length <= 1000 ? all : all.filter((value) => value === own);
    return { column, values, select: chooser(column.title, ["all", ...values], Object.hasOwn(first.held, keyOf(column)) ? 1 + values.indexOf(own) : 0) };
  });
  const arrange = () => {
    const axes = [settings[across.selectedIndex], settings[down.selectedIndex - 1]];
    for (const { column, select } of holders) select.parentElement.hidden = axes.includes(column);
    const held = holders.filter(({ column, select }) => select.selectedIndex && !axes.includes(column));
    return [axes[0], axes[1] === axes[0] ? undefined : axes[1], held.map(({ column, values, select }) => [column, values[select.selectedIndex - 1]])];
  };
  slicer.addEventListener("change", () => drawHeat(...arrange(), first));
  arrange();
  slicer.hidden = settings.length < 2;
}

if (slicer) offerSlices();
