// One variable and those joined to it: causes on the left, effects on the right.

function svgElement(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  parent.append(element);
  return element;
}

// Boxes carry data-variable and links data-link, as positions in `names` and `links`.
function drawNeighborhood(holder, { names, links, styles }, centre) {
  const [WIDTH, BOX, PITCH, MARGIN, LONGEST] = [940, 220, 40, 12, 28];
  const counts = names.map(() => 0);
  const groups = { causes: [], effects: [], undecided: [] };
  links.forEach(([start, end, style], link) => {
    counts[start]++;
    counts[end]++;
    if (start !== centre && end !== centre) return;
    const group = style !== "arrow" ? "undecided" : end === centre ? "causes" : "effects";
    groups[group].push({ link, other: start + end - centre });
  });
  const sides = [[["Direct causes", groups.causes]], [["Direct effects", groups.effects]]];
  if (groups.undecided.length) {
    sides[+(groups.effects.length < groups.causes.length)].push(["Direction undecided", groups.undecided]);
  }
  const lengths = sides.map((side) => side.reduce((sum, [, members]) => sum + members.length + 1, 0));
  const height = (Math.max(...lengths, 4) + 0.5) * PITCH;

  holder.replaceChildren();
  const svg = svgElement(holder, "svg", { viewBox: `0 0 ${WIDTH} ${height}`, "font-size": 13 });
  const middle = { x: WIDTH / 2, y: (height + PITCH / 2) / 2 };

  function box(variable, x, y, { fillcolor, color, fontcolor }) {
    const group = svgElement(svg, "g", { class: "node", "data-variable": variable });
    const letters = [...names[variable]];
    const shown = letters.length > LONGEST ? `${letters.slice(0, LONGEST - 1).join("")}…` : names[variable];
    svgElement(group, "title", {}, `${names[variable]} (edges: ${counts[variable]})`);
    svgElement(group, "rect", { x: x - BOX / 2, y: y - 14, width: BOX, height: 28, rx: 8, fill: fillcolor, stroke: color });
    svgElement(group, "text", { x, y: y + 4.5, "text-anchor": "middle", fill: fontcolor }, shown);
  }

  function join(link, outer, inner) {
    const [, end, style, width] = links[link];
    const [from, to] = end === centre ? [outer, inner] : [inner, outer];
    const { color } = styles.links[style];
    const head = style === "arrow" ? 9 : 0;
    const half = (from.x + to.x) / 2;
    const group = svgElement(svg, "g", { class: "edge", "data-link": link });
    svgElement(group, "path", {
      d: `M${from.x},${from.y} C${half},${from.y} ${half},${to.y} ${to.x - head},${to.y}`,
      fill: "none",
      stroke: color,
      "stroke-width": width,
      "stroke-dasharray": head ? "none" : "5,3",
    });
    if (head) svgElement(group, "path", { d: `M${to.x},${to.y} l-10,-4 v8 z`, fill: color });
  }

  sides.forEach((side, right) => {
    const way = right ? 1 : -1;
    const x = middle.x + way * (middle.x - MARGIN - BOX / 2);
    let y = middle.y - (lengths[right] / 2) * PITCH;
    for (const [heading, members] of side) {
      const words = members.length ? heading : `No ${heading.toLowerCase()} found`;
      svgElement(svg, "text", { x, y: y + (members.length ? 14 : PITCH / 2 + 4), class: "heading" }, words);
      for (const { link, other } of members) {
        y += PITCH;
        const inner = { x: middle.x + (way * BOX) / 2, y: middle.y + (24 * (y - middle.y)) / height };
        join(link, { x: x - (way * BOX) / 2, y }, inner);
        box(other, x, y, styles.boxes.plain);
      }
      y += PITCH;
    }
  });
  box(centre, middle.x, middle.y, styles.boxes.centre);
}
