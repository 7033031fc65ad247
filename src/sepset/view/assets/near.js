// One variable and those linked to it. It is HTML, so that it stays readable at any width.

function spoke(link, other, { a, b }) {
  const colour = data.colours[link.sign];
  const attributes = { class: "mark", viewBox: "0 0 56 16", "stroke-width": link.width };
  const way = !data.claims[link.style].out_of ? "even" : link.start === a ? "outward" : "inward";
  const kind = `edge ${way}${other === b ? " picked" : ""}`;
  const edge = make(
    "button",
    { class: kind, "data-link": link.id, style: `color:${colour}`, "aria-label": link.sentence },
    make("span", {}, link.label),
    make("svg", attributes, make("use", { href: `#mark-${link.style}` })),
  );
  return make("div", { class: "spoke" }, make("button", { class: "node", "data-variable": other }, labels[other]), edge);
}

function drawNear(state) {
  const [left, right] = ["left", "right"].map((side) => make("div", { class: `side ${side}` }));
  for (const { heading, side, own, members } of groupsAt(state.a)) {
    const shown = members.filter(({ link }) => !own && !tooWeak(link));
    const emptier = right.childElementCount < left.childElementCount ? right : left;
    const holder = { into: left, out_of: right }[side] ?? emptier;
    if (shown.length) holder.append(make("p", {}, heading), ...shown.map(({ link, other }) => spoke(link, other, state)));
  }
  if (!left.childElementCount) left.append(make("p", {}, "No arrow leads to it"));
  if (!right.childElementCount) right.append(make("p", {}, "No arrow leaves it"));
  const centre = make("div", { class: "centre", tabindex: -1 }, labels[state.a]);
  byId("near").replaceChildren(make("div", { class: "around" }, left, centre, right));
}
