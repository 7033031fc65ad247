// One variable and those linked to it. It is HTML, so that it stays readable at any width.

function spoke(link, other, picked) {
  const colour = data.colours[link.sign];
  const attributes = { class: "mark", viewBox: "0 0 56 16", "stroke-width": link.width };
  const way = !claimOf(link).out_of ? "even" : link.end === other ? "outward" : "inward";
  const kind = `edge ${way}${picked ? " picked" : ""}`;
  const edge = make(
    "button",
    { class: kind, "data-link": link.id, style: `color:${colour}`, "aria-label": link.sentence },
    make("span", {}, link.label),
    make("svg", attributes, make("use", { href: `#mark-${link.style}` })),
  );
  return make("div", { class: "spoke" }, make("button", { class: "node", "data-variable": other }, labels[other]), edge);
}

function drawNear(state, route) {
  const sides = { into: make("div", { class: "side left" }), out_of: make("div", { class: "side right" }) };
  const hidden = { into: 0, out_of: 0, neither: 0 };
  const isPicked = (link, other) => other === state.b || Boolean(route?.links.includes(link));
  for (const { heading, side, own, members } of groupsAt(state.a)) {
    if (own) continue;
    const shown = members.filter(({ link }) => !tooWeak(link));
    hidden[side] += members.length - shown.length;
    const emptier = sides.out_of.childElementCount < sides.into.childElementCount ? sides.out_of : sides.into;
    const spokes = shown.map(({ link, other }) => spoke(link, other, isPicked(link, other)));
    if (spokes.length) (sides[side] ?? emptier).append(make("p", {}, heading), ...spokes);
  }
  const note = (side, words) => sides[side].append(make("p", { class: "note" }, words));
  const asWeak = (number, thing, where) => `${count(number)} weaker ${thing}${number > 1 ? `s${where} are` : `${where} is`} hidden`;
  for (const [side, where, none] of [["into", " into it", "No arrow leads to it"], ["out_of", " out of it", "No arrow leaves it"]]) {
    if (hidden[side]) note(side, asWeak(hidden[side], "arrow", where));
    else if (!sides[side].childElementCount) note(side, none);
  }
  if (hidden.neither) note("into", asWeak(hidden.neither, "link", " without a direction"));
  const centre = make("div", { class: "centre", tabindex: -1 }, labels[state.a]);
  byId("near").replaceChildren(make("div", { class: "around" }, sides.into, centre, sides.out_of));
}
