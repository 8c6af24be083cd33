// The twin of nullsift/figures.py, for the figures that the page's script writes.
function fixed(value, decimals) {
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split(".");
  const text = whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
  return value < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

const STYLES = {
  count: (value) => fixed(value, 0),
  ratio: (value) => fixed(value, 2),
  return: (value) => `${fixed(100 * value, Math.abs(value) >= 0.00995 ? 1 : 2)}%`,
  amount: (value) => (value < 1 ? String(+value.toPrecision(2)) : fixed(value, value < 100 ? 1 : 0).replace(/\.0$/, "")),
  p(value) {
    if (value < 1e-300) return "<1e-300";
    return value < 0.000095 ? value.toExponential(1) : value.toFixed(value >= 0.01 ? 3 : value >= 0.00095 ? 4 : 5);
  },
  value(value) {
    const size = Math.abs(value);
    if (size && (size < 1e-4 || size >= 1e9)) return value.toExponential(3).replaceAll("-", "−");
    return fixed(value, size ? Math.max(3 - Math.floor(Math.log10(size)), 0) : 0);
  },
};

function figure(value, kind, level) {
  if (!Number.isFinite(value)) return "–";
  const style = STYLES[kind];
  return level && value !== level && style(value) === style(level) ? `${value < level ? "<" : ">"}${level}` : style(value);
}

function simulatedP(p, replications, level) {
  if (p === null || p >= 2 / (replications + 1)) return figure(p, "p", level);
  const decimals = 1 - Math.floor(Math.log10(p));
  const bound = (Math.ceil(p * 10 ** decimals - 1e-9) / 10 ** decimals).toFixed(decimals).replace(/\.?0+$/, "");
  return bound <= level ? `<${bound}` : figure(p, "p", level);
}

// Users' text is only ever passed as a child, which makes it a text node.
function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "line", "text", "polyline"].includes(tag);
  const made = document.createElementNS(drawn ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

async function unpack(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}
