// The panel: plain words on the chosen variable or pair, and the statistics behind "Details".

const explainer = data.pairs && pairExplainer(names, data.pairs);
const paragraph = (words) => make("p", {}, words);
const sizeNote = (shown) => (shown.some((link) => link.size) ? [make("small", {}, data.sizes)] : []);

function aboutVariable(variable) {
  const parts = groupsAt(variable).flatMap(({ heading, own, members }) => [
    make("h4", {}, heading),
    ...members.map(({ link, other }) => {
      if (own) return paragraph(link.sentence);
      const sign = make("span", { style: `color:${data.colours[link.sign]}` }, link.label);
      return make("button", { "data-link": link.id }, sign, labels[other], make("small", {}, link.size));
    }),
  ]);
  const none = paragraph("No direct link to another column was found.");
  return [make("h3", {}, names[variable]), ...(parts.length ? parts : [none]), ...sizeNote(linksAt(variable))];
}

function aboutPair(a, b) {
  const between = linksBetween(a, b);
  if (!between.length) {
    return [
      make("h3", {}, `No direct link was found between ${labels[a]} and ${labels[b]}.`),
      paragraph("They may still move together through other columns, or by a link too faint for these rows."),
    ];
  }
  const told = between.flatMap((link) => [
    make("h3", {}, link.sentence),
    paragraph(`${link.size} ${link.steadiness}`),
  ]);
  const meanings = [...new Set(between.map((link) => data.claims[link.style].meaning))];
  return [...told, ...meanings.map((meaning) => make("small", {}, meaning)), ...sizeNote(between)];
}

function aboutCandidate(variable) {
  const words = data.plainly[data.roles[variable] ?? "not a member"];
  return [make("h3", {}, names[variable]), paragraph(variable === data.target ? "This is the target." : words)];
}

async function explanationsOf({ a, b }) {
  if (!explainer) return data.explanations.slice(a, a + 1);
  if (b === null) return [];
  const lagged = linksBetween(a, b).map((link) => data.lagged[link.id]);
  return [...lagged.filter(Boolean), (await explainer)(a, b)];
}

async function showPanel(state) {
  const { a, b } = state;
  const about = !explainer ? aboutCandidate(a) : b === null ? aboutVariable(a) : aboutPair(a, b);
  byId("about").replaceChildren(...about);
  // Where a variable's links would not all be in view, their sizes wait for a click.
  const room = innerHeight * (byId("panel").offsetWidth > byId("stage").offsetWidth / 2 ? 0.42 : 0.6);
  byId("about").className = "";
  byId("about").classList.toggle("compact", b === null && byId("about").offsetHeight > room);
  byId("panel").scrollTop = 0;
  const said = await explanationsOf(state);
  const terms = [...byId("glossary").children].filter((term) => RegExp(term.dataset.term, "i").test(said));
  byId("details").hidden = !said.length;
  byId("explanation").replaceChildren(...said.flatMap((each) => each.split("\n  ")).map(paragraph));
  byId("terms").replaceChildren(...terms.map((term) => term.cloneNode(true)));
}
