// The panel: plain words on the chosen variable or pair, and the statistics behind "Details".

const MOST_STEPS_LISTED = 6;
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

function aboutPair(a, b, route) {
  const between = linksBetween(a, b);
  const told = between.flatMap((link) => [make("h3", {}, link.sentence), paragraph(`${link.size} ${link.steadiness}`)]);
  const reasons = [...new Set(between.flatMap((link) => [link.reason, claimOf(link).meaning]))].filter(Boolean);
  const direct = [...told, ...reasons.map((reason) => make("small", {}, reason)), ...sizeNote(between)];
  if (route) return [...direct, ...aboutRoute(route, between.length > 0)];
  if (between.length) return direct;
  return [
    make("h3", {}, `No link was found between ${labels[a]} and ${labels[b]}.`),
    paragraph("No route through other columns carries one to the other. A weak effect may still have been missed."),
  ];
}

function aboutRoute(route, afterALink) {
  const steps = route.links.slice(0, MOST_STEPS_LISTED).map((link) => make("button", { "data-link": link.id }, link.sentence));
  const presumed = route.links.some((link) => link.style === "presumed");
  return [
    afterALink ? make("h4", {}, "Through other columns") : make("h3", {}, route.sentence),
    paragraph(afterALink ? route.sentence : "No direct link was found between them."),
    ...steps,
    ...(presumed ? [make("small", {}, "A direction on this route is presumed from the names, not found in the data.")] : []),
  ];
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

async function showPanel(state, route) {
  const { a, b } = state;
  const about = !explainer ? aboutCandidate(a) : b === null ? aboutVariable(a) : aboutPair(a, b, route);
  byId("about").replaceChildren(...about);
  byId("details").hidden = true;
  // Where a variable's links would not all be in view, their sizes wait for a click.
  const [panel, told] = [byId("panel"), byId("about")];
  told.className = "";
  const isBelow = panel.offsetWidth > byId("stage").offsetWidth / 2;
  const overflows = isBelow ? told.offsetHeight > 0.42 * innerHeight : panel.scrollHeight > panel.clientHeight;
  told.classList.toggle("compact", b === null && overflows);
  panel.scrollTop = 0;
  const said = await explanationsOf(state);
  const terms = [...byId("glossary").children].filter((term) => RegExp(term.dataset.term, "i").test(said));
  byId("details").hidden = !said.length;
  byId("explanation").replaceChildren(...said.flatMap((each) => each.split("\n  ")).map(paragraph));
  byId("terms").replaceChildren(...terms.map((term) => term.cloneNode(true)));
}
