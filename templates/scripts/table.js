// Searches, filters, sorts, pages and saves the table of strategies.
const section = document.getElementById("strategies");
const controls = section.querySelector(".controls");
const [search, status, saver] = ["input", "select", "[data-formula]"].map((which) => controls.querySelector(which));
const [previous, next] = controls.querySelectorAll("[data-step]");
const scroller = document.getElementById("rows");
const headings = [...scroller.querySelectorAll("th")];
const { pageRows, replications } = document.getElementById("table-values").dataset;

const packedValues = await (await unpack("table-values")).json();
const columns = headings.map((heading, k) => ({ ...heading.dataset, heading, title: heading.textContent, values: packedValues[k] }));
const byKey = new Map(columns.map((column) => [column.key, column]));
const [names, statuses] = columns.map((column) => column.values);
const lowered = names.map((name) => name.toLowerCase());
let order = names.map((_, row) => row);
let matches = order;
let start = 0;

function cellText({ kind, level, values }, row) {
  if (kind === "text" || kind === "setting") return String(values[row] ?? "");
  return kind === "simulated_p" ? simulatedP(values[row], +replications, +level) : figure(values[row], kind, +level);
}

function tableRow(row) {
  const cells = columns.map((column) => element("td", { class: column.heading.className }, cellText(column, row)));
  cells[0].replaceChildren(element("a", { href: "#strategies", "data-strategy": names[row] }, names[row]));
  return element("tr", { "data-status": statuses[row] }, ...cells);
}

function show(first) {
  start = first;
  const end = Math.min(start + +pageRows, matches.length);
  const [from, to, all] = [start + 1, end, matches.length].map((count) => figure(count, "count"));
  const chosen = [status.value && `the status “${status.value}”`, search.value.trim() && `“${search.value.trim()}” in the name`];
  const which = chosen.some(Boolean) ? ` that have ${chosen.filter(Boolean).join(" and ")}` : "";
  scroller.querySelector("tbody").replaceChildren(...matches.slice(start, end).map(tableRow));
  section.querySelector("output").textContent = end ? `Rows ${from} to ${to} of ${all}${which}.` : "Nothing matches.";
  scroller.scrollTop = 0;
  previous.disabled = start === 0;
  next.disabled = end === matches.length;
}

function filter() {
  const wanted = search.value.trim().toLowerCase();
  matches = order.filter((row) => lowered[row].includes(wanted) && (!status.value || statuses[row] === status.value));
  show(0);
}

// Every matching row, in the order shown. Text is quoted, and made inert by the same rule as in strategies.csv.
function save() {
  const formula = new RegExp(saver.dataset.formula);
  const written = (cell) => (typeof cell === "string" ? `"${cell.replace(formula, "'$1").replaceAll('"', '""')}"` : cell);
  const lines = matches.map((row) => columns.map((column) => written(column.values[row])));
  lines.unshift(columns.map((column) => written(column.title)));
  // Without the byte-order mark, Excel garbles names that are not ASCII.
  const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "selection.csv" }).click();
}

const collator = new Intl.Collator("en", { numeric: true });
const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);

// The best come first, and missing figures last in both directions.
function sortBy({ heading, best, key, values }) {
  const turned = heading.getAttribute("aria-sort") === best;
  const ascending = (best === "ascending") !== turned;
  for (const each of headings) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const ranks = [...status.options].map((option) => option.value);
  const keys = key === "status" ? values.map((value) => ranks.indexOf(value)) : values;
  const known = (a, b) => (keys[a] === null ? 0 : (ascending ? 1 : -1) * compare(keys[a], keys[b]));
  order = names.map((_, row) => row).sort((a, b) => (keys[a] === null) - (keys[b] === null) || known(a, b));
  filter();
}

for (const column of columns) {
  const button = element("button", { type: "button" }, column.title);
  button.addEventListener("click", () => sortBy(column));
  column.heading.replaceChildren(button);
}
for (const button of [previous, next]) {
  button.addEventListener("click", () => show(start + button.dataset.step * pageRows));
  button.hidden = names.length <= pageRows;
}
search.addEventListener("input", filter);
status.addEventListener("change", filter);
saver.addEventListener("click", save);
filter();
