// The reader's marks, on top of the run's own knowledge, as a file that sepset.read_knowledge reads.

const OPPOSITE = { exogenous: "outcomes", outcomes: "exogenous", required: "forbidden", forbidden: "required" };
const MOST_KNOWN_LISTED = 12; // of each kind
// The marks outlast a reload. A new run at the same address has another digest, and starts afresh.
const STORED_AS = `sepset ${location.pathname} ${data.digest}`;
let known = JSON.parse(withStorage((storage) => storage.getItem(STORED_AS)) ?? "null") ?? data.knowledge;
const labelOf = new Map(columns.map((name, i) => [name, labels[i]]));
const called = (name) => labelOf.get(name) ?? name;
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isKnown = (kind, entry) => known[kind].some((each) => same(each, entry));

// A sandboxed frame, such as a notebook's preview, refuses storage.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

// What sepset would refuse, in words; or nothing.
function contradiction({ tiers, exogenous, outcomes, required }) {
  const tierOf = (name) => {
    const named = tiers.findIndex((tier) => tier.includes(name));
    const hasRole = exogenous.includes(name) || outcomes.includes(name);
    return named >= 0 || hasRole ? named : tiers.findIndex((tier) => tier.includes("*"));
  };
  for (const [a, b] of required) {
    const arrow = `${called(a)} → ${called(b)}`;
    if (exogenous.includes(b) && !exogenous.includes(a)) return `${arrow} points into a column that comes first.`;
    if (outcomes.includes(a) && !outcomes.includes(b)) return `${arrow} leaves an outcome.`;
    if (tierOf(b) >= 0 && tierOf(a) > tierOf(b)) return `${arrow} runs against the tiers.`;
    const reached = new Set([b]);
    for (const name of reached) for (const [from, to] of required) if (from === name) reached.add(to);
    if (reached.has(a)) return `${arrow} would be part of a loop of confirmed arrows.`;
  }
}

// Marks the entries, or unmarks them if all are marked. Returns the reason, if that is refused.
function toggle(kind, entries) {
  const without = (list) => list.filter((each) => !entries.some((entry) => same(each, entry)));
  const next = { ...known, [kind]: without(known[kind]), [OPPOSITE[kind]]: without(known[OPPOSITE[kind]]) };
  if (!entries.every((entry) => isKnown(kind, entry))) next[kind].push(...entries);
  const fault = contradiction(next);
  if (fault) return fault;
  known = next;
  withStorage((storage) => storage.setItem(STORED_AS, JSON.stringify(known)));
}

function removeButton(kind, entry, words) {
  const button = make("button", { "aria-label": `Remove: ${words}` }, "×");
  button.onclick = () => {
    toggle(kind, [entry]);
    showKnown();
    byId("known").focus({ preventScroll: true });
  };
  return button;
}

function showKnown() {
  const words = {
    exogenous: (name) => `${called(name)} comes first`,
    outcomes: (name) => `${called(name)} is an outcome`,
    required: (arrow) => `Confirmed: ${arrow.map(called).join(" → ")}`,
    forbidden: (arrow) => `Forbidden: ${arrow.map(called).join(" → ")}`,
  };
  const listed = known.tiers.length ? [make("li", {}, `The run's ${known.tiers.length} tiers`)] : [];
  for (const [kind, say] of Object.entries(words)) {
    for (const entry of known[kind].slice(-MOST_KNOWN_LISTED)) {
      listed.push(make("li", {}, say(entry), removeButton(kind, entry, say(entry))));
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
