// What is chosen lives in the address, by name. So every view agrees, Back works, and a link can be shared.

const VIEWS = { whole: "whole", near: "one" };
const pickers = [byId("first"), byId("second")].filter(Boolean);

function current() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [a, b] = ["variable", "and"].map((key) => names.indexOf(asked.get(key)));
  const view = Object.keys(VIEWS).find((key) => VIEWS[key] === asked.get("view") && pickers[1]) ?? data.view;
  return { view, a: a < 0 ? data.centre : a, b: a < 0 || b < 0 || a === b || !pickers[1] ? null : b, chosen: a >= 0 };
}

function go(change) {
  const { view, a, b } = { ...current(), ...change };
  const asked = new URLSearchParams({ variable: names[a] });
  if (b !== null && b !== a) asked.set("and", names[b]);
  if (view !== data.view) asked.set("view", VIEWS[view]);
  if (location.hash !== `#${asked}`) history.pushState(null, "", `#${asked}`);
  show();
}

function show() {
  const state = current();
  for (const element of document.querySelectorAll("[data-view]")) element.hidden = element.dataset.view !== state.view;
  for (const button of document.querySelectorAll("[data-show]")) {
    button.setAttribute("aria-pressed", button.dataset.show === state.view);
  }
  pickers.forEach((select, i) => (select.value = [state.a, state.b ?? ""][i]));
  showMarks(state);
  showPanel(state, routeBetween(state.a, state.b));
  showPicture(state);
  if (state.view === "whole") {
    setScale(scale);
    bringIntoFrame(state.a);
  }
  const stage = byId("stage");
  if (state.chosen && stage.offsetHeight > innerHeight) byId(state.view).scrollIntoView();
  else if (state.chosen) stage.scrollIntoView({ block: "nearest" });
}

function showPicture(state) {
  const route = routeBetween(state.a, state.b);
  markInWhole(state, route);
  if (state.view === "near") drawNear(state, route);
  const edges = links.filter((link) => link.start !== link.end && claimOf(link).is_finding);
  const hidden = edges.filter(tooWeak).length;
  const words = `${count(hidden)} of ${count(edges.length)} edges hidden, as weaker than ${slider?.value}.`;
  byId("hidden-edges").textContent = hidden ? words : "";
}

function choose(control) {
  const { variable, link, show: view } = control.dataset;
  if (view) return go({ view });
  if (variable && scale && !isReadable(scale)) scale = LEAST_READABLE;
  if (variable) return go({ a: Number(variable), b: null });
  const { start, end } = links[link];
  if (!pickers[1]) return go({ a: start === data.target ? end : start });
  go(current().a === end ? { a: end, b: start } : { a: start, b: end });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const anchor = target.closest("a[href^='#']");
  if (anchor) {
    event.preventDefault(); // the address keeps what is chosen
    return document.querySelector(anchor.hash).scrollIntoView();
  }
  const line = target.matches(".target") && nearestLink(event.clientX, event.clientY);
  const control = line || target.closest("[data-variable], [data-link], [data-show]");
  if (!control) return target.closest("#whole") && frame.classList.remove("dimmed");
  const inNear = control.closest("#near");
  const stays = control.closest("#whole, .bar");
  choose(control);
  if (!stays) (inNear ? document.querySelector("#near .centre") : byId("about")).focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || !event.target.matches("g[data-variable]")) return;
  event.preventDefault();
  event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});

const inOrder = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]));
pickers[1]?.append(new Option("and another…", ""));
pickers.forEach((select, i) => {
  for (const variable of inOrder) select.append(new Option(data.menu[variable] ?? names[variable], variable));
  select.onchange = () => go(i ? { b: select.value ? Number(select.value) : null } : { a: Number(select.value) });
});
document.querySelector(".pickers").classList.toggle("long", names.some((name) => name.length > 16));
if (slider) slider.oninput = () => showPicture(current());
addEventListener("popstate", show);
addEventListener("resize", () => current().view === "whole" && setScale(scale));
addEventListener("beforeprint", () => document.querySelectorAll("#run details, #presumed details").forEach((part) => (part.open = true)));

document.body.classList.add("live");
document.querySelectorAll("table[data-limit]").forEach(setUpTable);
setUpWhole();
setUpPresumed();
showKnown();
show();
