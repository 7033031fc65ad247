// Sorting, filtering and folding the tables.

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

// A whole name matches only itself, so that x1 does not bring x10 to x19.
function matching(rows, typed) {
  const where = (fits) => rows.filter((row) => [...row.querySelectorAll(".name")].some((cell) => fits(cell.textContent)));
  const [wanted, folded] = [typed.trim(), typed.trim().toLowerCase()];
  if (!wanted) return [rows, ""];
  for (const isWhole of [(name) => name.trim() === wanted, (name) => name.toLowerCase() === folded]) {
    const exact = where(isWhole);
    if (exact.length || names.some(isWhole)) return [exact, `the name “${wanted}”`];
  }
  return [where((name) => name.toLowerCase().includes(folded)), `“${wanted}” in a name`];
}

// Long tables start folded, since laying out thousands of rows would hold up the page. A print unfolds them.
function showRows(section) {
  const rows = [...section.querySelectorAll("tbody tr")];
  const [matches, filter] = matching(rows, section.querySelector("input")?.value ?? "");
  const [limit, unfolded] = [Number(section.querySelector("table").dataset.limit), section.matches(".unfolded")];
  const [matched, shown] = [new Set(matches), new Set(unfolded ? matches : matches.slice(0, limit))];
  for (const row of rows) {
    row.hidden = !matched.has(row);
    row.toggleAttribute("data-folded", !shown.has(row));
  }
  const found = matches.length ? `${count(matches.length)} with ${filter}` : `no row has ${filter}`;
  const words = (number) => `${count(number)} of ${count(rows.length)} shown${filter && `: ${found}`}.`;
  const [more, fold] = [section.querySelector(".more"), section.querySelector(".more button")];
  more.hidden = !filter && rows.length <= limit;
  more.querySelector("[role=status]").textContent = words(shown.size);
  more.querySelector(".in-print").textContent = filter && words(matches.length);
  fold.hidden = matches.length <= limit;
  fold.textContent = unfolded ? "Show fewer" : "Show all";
}

function setUpTable(table) {
  const section = table.closest("section");
  section.oninput = () => showRows(section);
  for (const header of table.tHead.rows[0].cells) header.onclick = () => sortBy(header);
  section.querySelector(".more button").onclick = ({ target }) => {
    const unfolded = section.classList.toggle("unfolded");
    showRows(section);
    if (!unfolded) target.scrollIntoView({ block: "nearest" });
  };
  const reveal = section.querySelector(".reveal");
  if (reveal) reveal.onclick = () => reveal.setAttribute("aria-pressed", section.classList.toggle("detailed"));
  showRows(section);
}
