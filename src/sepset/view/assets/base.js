// The page's data, and what all its scripts share. Users' text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const collator = new Intl.Collator("en", { numeric: true });
const count = (number) => number.toLocaleString("en-US");

// A variable is a position in these: its name as it is, as it prints, and cut short.
const columns = data.columns;
const names = columns.map((name, i) => data.names[i] ?? name);
const labels = columns.map((name, i) => data.labels[i] ?? name);

const LINK_FIELDS = "start end style width lag sign strength label sentence size steadiness reason".split(" ");
const links = data.links.map((values, id) => ({
  id,
  ...Object.fromEntries(LINK_FIELDS.map((field, i) => [field, values[i]])),
}));
const claimOf = (link) => data.claims[link.style];
const linksAt = (variable) => links.filter(({ start, end }) => start === variable || end === variable);
const linksBetween = (a, b) => linksAt(a).filter(({ start, end }) => start + end - a === b);

function make(tag, attributes, ...children) {
  const element = ["svg", "use"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// A variable's links under their headings: those that lead to it, those that leave it, then the rest.
function groupsAt(variable) {
  const groups = new Map();
  for (const link of linksAt(variable).sort((a, b) => b.width - a.width || a.lag - b.lag)) {
    const claim = claimOf(link);
    const own = link.start === link.end;
    const side = own || !claim.out_of ? "neither" : link.end === variable ? "into" : "out_of";
    const heading = own ? "Its own past" : (claim[side] ?? claim.into);
    const rank = 100 * (own ? 3 : ["into", "out_of", "neither"].indexOf(side)) + claim.rank;
    if (!groups.has(heading)) groups.set(heading, { heading, side, rank, own, members: [] });
    groups.get(heading).members.push({ link, other: link.start + link.end - variable });
  }
  return [...groups.values()].sort((a, b) => a.rank - b.rank);
}

const slider = document.querySelector("#weaker input");
const tooWeak = (link) => link.strength !== null && link.strength < Number(slider?.value ?? 0);
