// The buttons that mark knowledge: in the panel, and beside each presumed arrow.

const isSeries = links.some((link) => link.lag);
const arrowOf = (from, to) => [columns[from], columns[to]];

function markButton(words, kind, ...entries) {
  const button = make("button", { "data-mark": kind }, words);
  return Object.assign(button, { entries, onclick: () => tell(button, toggle(kind, entries)) });
}

// Each part of the page with such buttons has its own line for what became of a click.
function tell(button, fault) {
  const status = button.closest("#marking, section").querySelector(".marked");
  const noted = ["Noted. ", make("a", { href: "#knowledge" }, "Get the file for the next run.")];
  status?.replaceChildren(...(fault ? [`Not marked: ${fault}`] : noted));
  status?.classList.toggle("refused", Boolean(fault));
  showKnown();
}

function roleButtons(variable) {
  const [first, last] = [["It comes first", "exogenous"], ["It is an outcome", "outcomes"]];
  return [
    make("div", {}, ...[first, last].map(([words, kind]) => markButton(words, kind, columns[variable]))),
    make("small", {}, "Columns that come first are caused only by each other, and outcomes cause only each other."),
  ];
}

// A required arrow acts at the same time, so a link that acts only at a lag cannot be confirmed.
function arrowButtons(a, b) {
  const between = linksBetween(a, b);
  const onlyLagged = between.length > 0 && between.every((link) => link.lag);
  const ways = between[0]?.start === b ? [[b, a], [a, b]] : [[a, b], [b, a]];
  const rows = ways.map(([from, to]) => {
    const row = make("div", {}, make("span", {}, `${labels[from]} → ${labels[to]}`));
    if (!onlyLagged) row.append(markButton(isSeries ? "Confirm, same time" : "Confirm", "required", arrowOf(from, to)));
    row.append(markButton(isSeries ? "Forbid, any lag" : "Forbid", "forbidden", arrowOf(from, to)));
    return row;
  });
  return [...rows, make("div", {}, markButton("No direct link either way", "forbidden", arrowOf(a, b), arrowOf(b, a)))];
}

function showMarks({ a, b }) {
  const other = b ?? data.target ?? a;
  const buttons = [...(b === null ? roleButtons(a) : []), ...(other === a ? [] : arrowButtons(a, other))];
  byId("marks").replaceChildren(make("h4", {}, "What you know"), ...buttons);
  byId("marked").replaceChildren();
  pressMarks();
}

function pressMarks() {
  for (const button of document.querySelectorAll("[data-mark]")) {
    button.setAttribute("aria-pressed", button.entries.every((entry) => isKnown(button.dataset.mark, entry)));
  }
}

// "All" leaves alone those that the reader has already answered, so the exceptions can be marked first.
function setUpPresumed() {
  const arrows = [...document.querySelectorAll("[data-presumed]")].map((row) => {
    const { start, end } = links[row.dataset.presumed];
    const arrow = arrowOf(start, end);
    row.lastElementChild.append(markButton("Confirm", "required", arrow), markButton("Deny", "forbidden", arrow));
    return arrow;
  });
  for (const button of document.querySelectorAll("[data-mark-all]")) {
    button.onclick = () => {
      const kind = button.dataset.markAll;
      const open = arrows.filter((arrow) => !isKnown("required", arrow) && !isKnown("forbidden", arrow));
      const chosen = open.length ? open : arrows.filter((arrow) => !isKnown(kind, arrow));
      tell(button, chosen.map((arrow) => toggle(kind, [arrow])).filter(Boolean).join(" "));
    };
  }
}
