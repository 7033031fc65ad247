// Why two variables are joined or not, from what shown_pairs.py packed.

async function unpack(text) {
  const characters = atob(text);
  const packed = new Uint8Array(characters.length);
  for (let i = 0; i < packed.length; i++) packed[i] = characters.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const n = bytes.length / 4;
  const values = new Uint32Array(n);
  for (let i = 0; i < n; i++) {
    values[i] = bytes[i] | (bytes[n + i] << 8) | (bytes[2 * n + i] << 16) | (bytes[3 * n + i] << 24);
  }
  return values;
}

function runningTotals(values) {
  let total = 0;
  return Float64Array.from(values, (value) => (total += value));
}

// As Python's ".3g" prints it.
function threeDigits(code) {
  const power = Math.floor(code / 1000);
  const digits = (code % 1000) / 100;
  return power <= 4 ? String(Number(`${digits}e-${power}`)) : `${digits}e-${String(power).padStart(2, "0")}`;
}

function listed(names) {
  const more = names.length > 12 ? ` and ${(names.length - 12).toLocaleString("en-US")} more` : "";
  return (names.slice(0, 12).join(", ") || "nothing") + more;
}

// Resolves to explain(a, b), which takes two positions in `names`.
async function pairExplainer(names, pairs) {
  const arrays = {};
  for (const [name, text] of Object.entries(pairs.arrays)) arrays[name] = await unpack(text);
  const keys = runningTotals(arrays.gaps);
  const ends = runningTotals(arrays.sizes);
  const size = pairs.order.length;
  const called = { ...pairs.others, ...Object.fromEntries(pairs.searched.map((v, i) => [v, names[i]])) };

  function testOf(x, y) {
    const record = keys.indexOf(x * size + y);
    if (record >= 0) return [record, arrays.members.subarray(ends[record] - arrays.sizes[record], ends[record])];
    const offset = pairs.complete ? (x * (2 * size - x - 1)) / 2 + y - x - 1 : 0;
    return [keys.length + offset, pairs.parents ? pairs.parents[pairs.rank[x] > pairs.rank[y] ? x : y] : []];
  }

  return (a, b) => {
    const [first, second] = [pairs.searched[a], pairs.searched[b]];
    const [x, y] = [Math.min(first, second), Math.max(first, second)];
    const key = x * size + y;
    if (key in pairs.special) return pairs.special[key];

    const [row, members] = testOf(x, y);
    const [form, set] = [arrays.forms[row], new Set(members)];
    const leftOut = Boolean(arrays.leftOut[row]); // the set lists the variables not conditioned on
    const given = pairs.order.filter((v) => v !== x && v !== y && set.has(v) !== leftOut).map((v) => called[v]);
    const [edge, up, down, undirected] = pairs.shares?.[key] ?? [0, 0, 0, 0];
    const [forward, backward] = first < second ? [up, down] : [down, up];
    const fields = {
      a: names[a],
      b: names[b],
      given: listed(given),
      p: threeDigits(arrays.p[row]),
      rows: arrays.rows[row].toLocaleString("en-US"),
      edge,
      forward,
      backward,
      undirected,
    };
    const template = pairs.templates[form] + (pairs.shareLine ?? "");
    return template.replace(/\{(\w+)\}/g, (blank, field) => fields[field] ?? blank);
  };
}
