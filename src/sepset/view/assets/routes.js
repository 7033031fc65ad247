// How two variables with no direct link are still connected.

const MOST_NAMED_ON_A_ROUTE = 6;
const otherEnd = (link, variable) => link.start + link.end - variable;
const pointsAt = (link, variable) => claimOf(link)[link.end === variable ? "head" : "tail"];

// Everything that `start` leads to, or that leads to it, nearest first, each with the links on the way.
function reach(start, side, stop) {
  const ways = new Map([[start, []]]);
  for (const [variable, way] of ways) {
    if (variable === stop) continue;
    for (const link of linksAt(variable)) {
      const next = otherEnd(link, variable);
      if (claimOf(link).is_cause && link[side] === variable && !ways.has(next)) ways.set(next, [...way, link]);
    }
  }
  return ways;
}

function chainFrom(cause, effect) {
  const [after, before] = [reach(cause, "start", effect), reach(effect, "end", cause)];
  if (!after.has(effect)) return null;
  const isOnIt = ({ start, end }) => start !== effect && end !== cause && after.has(start) && before.has(end);
  const through = [...after.keys()].filter((each) => before.has(each) && each !== cause && each !== effect);
  return {
    sentence: `${labels[cause]} affects ${labels[effect]} through ${inWords(through)}.`,
    links: links.filter((link) => link.start !== link.end && claimOf(link).is_cause && isOnIt(link)),
  };
}

function sharedCause(a, b) {
  const [ofA, ofB] = [reach(a, "end"), reach(b, "end")];
  const ways = (variable) => [...ofA.get(variable), ...ofB.get(variable)];
  const [nearest] = [...ofA.keys()].filter((each) => ofB.has(each)).sort((x, y) => ways(x).length - ways(y).length);
  if (nearest === undefined) return null;
  return { sentence: `${labels[nearest]} drives both ${labels[a]} and ${labels[b]}.`, links: ways(nearest) };
}

// The shortest route on which no two arrows meet head to head, since such a meeting carries nothing.
function openRoute(a, b) {
  const queue = [{ variable: a, way: [], through: [] }];
  const seen = new Set();
  for (const { variable, way, through } of queue) {
    const arrivedByHead = way.length > 0 && pointsAt(way.at(-1), variable);
    for (const link of linksAt(variable)) {
      const next = otherEnd(link, variable);
      const state = `${next} ${pointsAt(link, next)}`;
      if (!claimOf(link).is_finding || (arrivedByHead && pointsAt(link, variable))) continue;
      if (next === a || through.includes(next) || seen.has(state)) continue;
      seen.add(state);
      queue.push({ variable: next, way: [...way, link], through: [...through, next] });
      if (next !== b) continue;
      const linked = `${labels[a]} and ${labels[b]} may be linked through ${inWords(through)}`;
      return { sentence: `${linked}, but not every direction on that route is settled.`, links: [...way, link] };
    }
  }
  return null;
}

function routeBetween(a, b) {
  if (b === null || linksBetween(a, b).some((link) => claimOf(link).is_finding)) return null;
  return chainFrom(a, b) ?? chainFrom(b, a) ?? sharedCause(a, b) ?? openRoute(a, b);
}

function inWords(variables) {
  const named = variables.slice(0, MOST_NAMED_ON_A_ROUTE).map((variable) => labels[variable]);
  if (variables.length > named.length) named.push(`${count(variables.length - named.length)} more`);
  return new Intl.ListFormat("en-GB").format(named);
}
