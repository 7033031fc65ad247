// The page's controls. Users' text reaches the page only through textContent.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { names, links } = data;
const collator = new Intl.Collator("en", { numeric: true });
const pickers = [byId("first"), byId("second")].filter(Boolean);
const explainer = data.pairs
  ? pairExplainer(names, data.pairs)
  : Promise.resolve((variable) => data.explanations[variable]);

// ---- Picking variables

function fill(select, chosen) {
  const order = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  select.append(...order.map((i) => new Option(names[i], i, false, i === chosen)));
}

function markPicked() {
  const picked = pickers.map((select) => Number(select.value));
  for (const element of document.querySelectorAll(".picked")) element.classList.remove("picked");
  const link = links.findIndex(([a, b]) => picked.includes(a) && picked.includes(b));
  const wanted = [...picked.map((i) => `[data-variable="${i}"]`), `[data-link="${link}"]`];
  for (const element of document.querySelectorAll(wanted.join())) element.classList.add("picked");
}

async function explainPicked() {
  const explain = await explainer;
  const [a, b] = pickers.map((select) => Number(select.value));
  const lines = (a === b ? "Choose two different variables." : explain(a, b)).split("\n  ");
  const paragraphs = lines.map((line) => Object.assign(document.createElement("p"), { textContent: line }));
  byId("explanation").replaceChildren(...paragraphs);
}

function pick(...variables) {
  pickers.forEach((select, i) => (select.value = variables[i]));
  markPicked();
  explainPicked();
}

// The variable clicked last stays, so that two clicks make a pair.
function pickVariable(variable) {
  const last = Number(pickers.at(-1).value);
  if (pickers.length === 1) pick(variable);
  else if (variable !== last) pick(last, variable);
}

function pickLink(link) {
  pick(...links[link].slice(0, 2));
}

// ---- The picture

let zoom = 1;

function setZoom(next) {
  const frame = byId("whole");
  const svg = frame.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const fit = Math.min(1.5, frame.clientWidth / width, 900 / height);
  const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
  const [left, top] = [(frame.scrollLeft + x) / zoom, (frame.scrollTop + y) / zoom];
  zoom = Math.max(1, Math.min(next, 3 / fit));
  svg.style.width = zoom === 1 ? "" : `${zoom * fit * width}px`;
  svg.style.setProperty("--natural", `${1.5 * width}px`);
  frame.classList.toggle("zoomed", zoom > 1);
  frame.scrollTo(left * zoom - x, top * zoom - y);
}

function showView(view) {
  for (const element of document.querySelectorAll("[data-view]")) element.hidden = element.dataset.view !== view;
  for (const button of document.querySelectorAll("[data-show]")) {
    button.setAttribute("aria-pressed", button.dataset.show === view);
  }
  if (view === "whole") setZoom(zoom);
}

function centreOn(variable) {
  byId("centre").value = variable;
  drawNeighborhood(byId("near"), data, variable);
  markPicked();
}

function setUpPicture() {
  for (const group of byId("whole").querySelectorAll("g[id]")) {
    const [, kind, number] = group.id.match(/^([ve])(\d+)$/) ?? [];
    const [attribute, positions] = kind === "v" ? ["variable", data.drawn.variables] : ["link", data.drawn.links];
    if (positions[number] != null) group.dataset[attribute] = positions[number];
  }
  byId("zoom-in").onclick = () => setZoom(zoom * 1.6);
  byId("zoom-out").onclick = () => setZoom(zoom / 1.6);
  if (byId("centre")) {
    fill(byId("centre"), data.centre);
    byId("centre").onchange = (event) => centreOn(Number(event.target.value));
    centreOn(data.centre);
  }
  showView(data.view);
}

// ---- Tables

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const way = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const rows = [...body.rows].map((row) => [row.cells[header.cellIndex], row]);
  const compare = header.classList.contains("number")
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => collator.compare(a.textContent, b.textContent);
  rows.sort(([a], [b]) => way * compare(a, b));
  body.replaceChildren(...rows.map(([, row]) => row));
  showRows(header.closest("section"));
}

// Long tables start folded, since laying out thousands of rows would hold up the page.
function showRows(section) {
  const table = section.querySelector("table");
  const wanted = section.querySelector("input")?.value.trim().toLowerCase();
  const hasName = (cell) => cell.textContent.toLowerCase().includes(wanted);
  const limit = Number(table.dataset.limit);
  let matches = 0;
  for (const row of section.querySelectorAll("tbody tr")) {
    row.hidden = (wanted && ![...row.querySelectorAll(".name")].some(hasName)) || ++matches > limit;
  }
  section.querySelector(".more").hidden = matches <= limit;
  section.querySelector(".more span").textContent = `The first ${limit} of ${matches.toLocaleString("en-US")}.`;
}

function setUpTable(table) {
  const section = table.closest("section");
  section.oninput = () => showRows(section);
  section.querySelector(".more button").onclick = () => {
    table.dataset.limit = Infinity;
    showRows(section);
  };
  showRows(section);
}

// ---- Wiring

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-variable], [data-link], [data-show], th button");
  if (!control) return;
  const { variable, link, show } = control.dataset;
  if (show) showView(show);
  else if (link) pickLink(Number(link));
  else if (!variable) sortBy(control.closest("th"));
  else if (control.closest("#near")) {
    const previous = Number(byId("centre").value);
    centreOn(Number(variable));
    if (previous !== Number(variable)) pick(previous, Number(variable));
  } else pickVariable(Number(variable));
  if (control.matches("tr")) byId("why").scrollIntoView({ block: "nearest" });
});
document.querySelectorAll("table[data-limit]").forEach(setUpTable);

document.body.classList.add("live");
pickers.forEach((select, i) => {
  fill(select, data.picked[i]);
  select.onchange = () => pick(...pickers.map((each) => each.value));
});
setUpPicture();
if (pickers.length) pick(...data.picked);
