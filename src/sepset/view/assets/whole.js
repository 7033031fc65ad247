// The whole picture, as Graphviz drew it.

const frame = byId("whole");
const drawing = frame.querySelector("svg");
const [LARGEST_FIT, LEAST_READABLE, LARGEST] = [1.5, 0.8, 3]; // pixels to a point
const isReadable = (size) => size >= 0.85 * LEAST_READABLE;
let scale = null;

// `drawn` says which variable and which link each of Graphviz's groups is.
function makeClickable(svg, drawn) {
  for (const group of svg.querySelectorAll("g[id]")) {
    const [, kind, number] = group.id.match(/\b([veq])(\d+)$/) ?? [];
    if (kind === "v") {
      group.dataset.variable = drawn.variables[number];
      group.setAttribute("tabindex", 0);
      group.setAttribute("role", "button");
    } else if (kind) group.dataset.link = drawn.links[number];
    if (kind === "e") {
      const target = group.querySelector("path").cloneNode();
      target.setAttribute("class", "target");
      group.append(target);
    }
  }
}

function setUpWhole() {
  makeClickable(drawing, data.drawn);
  document.querySelectorAll(".answer .drawing > svg").forEach((svg, i) => makeClickable(svg, data.answers[i]));
  drawing.style.setProperty("--natural", `${LARGEST_FIT * drawing.viewBox.baseVal.width}px`);
  byId("zoom-in").onclick = () => {
    setScale(scale * 1.5);
    bringIntoFrame(Number(byId("first").value));
  };
  byId("zoom-out").onclick = () => setScale(scale / 1.5);
}

// It opens large enough to read, unless it is a map of a large graph. Zooming out stops once all of it shows.
function setScale(wanted) {
  const { width, height } = drawing.viewBox.baseVal;
  const room = parseFloat(getComputedStyle(frame).maxHeight) - 2;
  const fit = Math.min(LARGEST_FIT, (frame.offsetWidth - 2) / width, room / height);
  const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
  const [left, top] = [(frame.scrollLeft + x) / scale, (frame.scrollTop + y) / scale];
  const opening = data.view === "whole" && !isReadable(fit) ? LEAST_READABLE : fit;
  scale = Math.max(fit, Math.min(wanted ?? opening, LARGEST));
  drawing.style.width = `${scale * width}px`;
  if (wanted) frame.scrollTo(left * scale - x, top * scale - y);
}

function markInWhole({ a, b, chosen: dimmed }, route) {
  const chosen = b === null ? linksAt(a).filter((link) => link.style !== "ruled-out") : [...linksBetween(a, b), ...(route?.links ?? [])];
  const ids = new Set(chosen.map((link) => link.id));
  const near = new Set([a, b, ...chosen.flatMap(({ start, end }) => [start, end])]);
  for (const group of drawing.querySelectorAll("[data-link]")) {
    group.classList.toggle("near", ids.has(Number(group.dataset.link)));
    group.classList.toggle("too-weak", tooWeak(links[group.dataset.link]));
  }
  for (const group of drawing.querySelectorAll("[data-variable]")) {
    const variable = Number(group.dataset.variable);
    group.classList.toggle("near", near.has(variable));
    group.classList.toggle("picked", variable === a || variable === b);
  }
  frame.classList.toggle("dimmed", dimmed && data.drawn.variables.includes(a));
}

function bringIntoFrame(variable) {
  const box = drawing.querySelector(`[data-variable="${variable}"]`)?.getBoundingClientRect();
  const { left, right, top, bottom } = frame.getBoundingClientRect();
  if (!box || (box.left >= left && box.right <= right && box.top >= top && box.bottom <= bottom)) return;
  frame.scrollBy((box.left + box.right - left - right) / 2, (box.top + box.bottom - top - bottom) / 2);
}

// The wide targets of neighbouring links overlap, so a tap goes to the line that is nearest.
function nearestLink(x, y) {
  const distance = (path) => {
    const [length, matrix] = [path.getTotalLength(), path.getScreenCTM()];
    const points = Array.from({ length: 101 }, (_, i) => path.getPointAtLength((length * i) / 100));
    return Math.min(...points.map((point) => point.matrixTransform(matrix)).map((at) => Math.hypot(at.x - x, at.y - y)));
  };
  const targets = document.elementsFromPoint(x, y).filter((element) => element.matches(".target"));
  return targets.map((path) => [distance(path), path.parentNode]).sort(([a], [b]) => a - b)[0]?.[1];
}
