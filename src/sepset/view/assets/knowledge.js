// The reader's marks, on top of the run's own knowledge, as a file that sepset.read_knowledge reads.

let known = data.knowledge;
const OPPOSITE = { exogenous: "outcomes", outcomes: "exogenous", required: "forbidden", forbidden: "required" };
const MOST_KNOWN_LISTED = 12; // of each kind
// A required arrow is a same-time one, while a forbidden one is forbidden at every lag.
const [CONFIRM, FORBID] = links.some((link) => link.lag) ? ["Confirm, same time", "Forbid, any lag"] : ["Confirm", "Forbid"];
const labelOf = new Map(columns.map((name, i) => [name, labels[i]]));
const called = (name) => labelOf.get(name) ?? name;
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isKnown = (kind, entry) => known[kind].some((each) => same(each, entry));

// What sepset would refuse, in words; or nothing.
function contradiction({ tiers, exogenous, outcomes, required }) {
  const tierOf = (name) => {
    const named = tiers.findIndex((tier) => tier.includes(name));
    const hasRole = exogenous.includes(name) || outcomes.includes(name);
    return named >= 0 || hasRole ? named : tiers.findIndex((tier) => tier.includes("*"));
  };
  for (const [a, b] of required) {
    const arrow = `${called(a)} → ${called(b)}`;
    if (exogenous.includes(b) && !exogenous.includes(a)) return `${arrow} points into a column that nothing causes.`;
    if (outcomes.includes(a) && !outcomes.includes(b)) return `${arrow} leaves an outcome.`;
    if (tierOf(b) >= 0 && tierOf(a) > tierOf(b)) return `${arrow} runs against the tiers.`;
    const reached = new Set([b]);
    for (const name of reached) for (const [from, to] of required) if (from === name) reached.add(to);
    if (reached.has(a)) return `${arrow} would be part of a loop of confirmed arrows.`;
  }
}

function toggle(kind, entry) {
  const without = (list) => list.filter((each) => !same(each, entry));
  const next = { ...known, [kind]: without(known[kind]), [OPPOSITE[kind]]: without(known[OPPOSITE[kind]]) };
  if (!isKnown(kind, entry)) next[kind].push(entry);
  const fault = contradiction(next);
  if (!fault) known = next;
  const noted = ["Noted. ", make("a", { href: "#knowledge" }, "Get the file for the next run.")];
  byId("marked").replaceChildren(...(fault ? [`Not marked: ${fault}`] : noted));
  byId("marked").className = fault ? "refused" : "";
  showKnown();
}

function markButton(words, kind, entry) {
  const button = make("button", { "data-mark": kind }, words);
  return Object.assign(button, { entry, onclick: () => toggle(kind, entry) });
}

function showMarks({ a, b }) {
  const roles = make(
    "div",
    {},
    markButton("Nothing here causes it", "exogenous", columns[a]),
    markButton("It is an outcome", "outcomes", columns[a]),
  );
  const other = b ?? data.target ?? a;
  const reversed = linksBetween(a, other)[0]?.start === other;
  const ways = other === a ? [] : [[a, other], [other, a]];
  const arrows = (reversed ? ways.reverse() : ways).map(([from, to]) => {
    const arrow = [columns[from], columns[to]];
    const words = make("span", {}, `${labels[from]} → ${labels[to]}`);
    return make("div", {}, words, markButton(CONFIRM, "required", arrow), markButton(FORBID, "forbidden", arrow));
  });
  byId("marks").replaceChildren(make("h4", {}, "What you know"), ...(b === null ? [roles] : []), ...arrows);
  byId("marked").replaceChildren();
  pressMarks();
}

function pressMarks() {
  for (const button of byId("marks").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", isKnown(button.dataset.mark, button.entry));
  }
}

function showKnown() {
  const words = {
    exogenous: (name) => `Nothing here causes ${called(name)}`,
    outcomes: (name) => `${called(name)} is an outcome`,
    required: (arrow) => `Confirmed: ${arrow.map(called).join(" → ")}`,
    forbidden: (arrow) => `Forbidden: ${arrow.map(called).join(" → ")}`,
  };
  const listed = known.tiers.length ? [make("li", {}, `The run's ${known.tiers.length} tiers`)] : [];
  for (const [kind, say] of Object.entries(words)) {
    for (const entry of known[kind].slice(-MOST_KNOWN_LISTED)) {
      const remove = markButton("×", kind, entry);
      remove.setAttribute("aria-label", "Remove");
      listed.push(make("li", {}, say(entry), remove));
    }
    const more = known[kind].length - MOST_KNOWN_LISTED;
    if (more > 0) listed.push(make("li", {}, `and ${count(more)} more`));
  }
  byId("known").replaceChildren(...listed);
  byId("next-run").hidden = !listed.length;

  const lines = Object.entries(known).map(([key, value]) => ` ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  const file = `{\n${lines.join(",\n")}\n}\n`;
  byId("knowledge-file").textContent = file;
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  pressMarks();
}
