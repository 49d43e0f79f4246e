// Laying a directed graph out in rows, so that its arrows lead downwards and seldom cross.

/** @typedef {{ row: number, across: number, isBend: boolean, above: Spot[] }} Spot `across` is from 0 to 1 */
/** @typedef {{ from: string, to: string }} Arrow */

/**
 * The parts that no arrow joins, in the order of their first nodes.
 * @param {string[]} nodes
 * @param {Arrow[]} arrows
 */
function partsOf(nodes, arrows) {
  /** @type {Set<string>[]} */
  const parts = [];
  for (const node of nodes) {
    if (parts.some((part) => part.has(node))) continue;
    const part = new Set([node]);
    for (const inner of part) {
      arrows.filter(({ from, to }) => from === inner || to === inner).forEach(({ from, to }) => part.add(from).add(to));
    }
    parts.push(part);
  }
  return parts;
}

/**
 * Each node is below all that lead to it, but for the arrows that close a loop. Parts are below each other.
 * @param {string[]} nodes
 * @param {Arrow[]} arrows
 */
function rowsOf(nodes, arrows) {
  /** @type {string[]} */
  const order = [];
  const seen = new Set();
  /** @param {string} node */
  const descend = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    arrows.filter(({ from }) => from === node).forEach(({ to }) => descend(to));
    order.unshift(node);
  };
  nodes.forEach(descend);
  /** @type {Map<string, number>} */
  const rows = new Map();
  for (const part of partsOf(nodes, arrows)) {
    const lowest = Math.max(-1, ...rows.values());
    for (const node of order.filter((node) => part.has(node))) {
      const above = arrows.filter(({ to }) => to === node).map(({ from }) => rows.get(from) ?? -1);
      rows.set(node, Math.max(lowest, ...above) + 1);
    }
  }
  return rows;
}

/**
 * An arrow that passes rows by has a bend in each, so that nothing else is put in its way.
 * @template {Arrow} Edge
 * @param {string[]} nodes those to start from first
 * @param {Edge[]} arrows
 */
export function layOut(nodes, arrows) {
  /** @type {Spot[][]} */
  const rows = [];
  /** @type {(row: number, isBend: boolean) => Spot} */
  const spotIn = (row, isBend) => {
    const spot = { row, across: 0, isBend, above: [] };
    (rows[row] ??= []).push(spot);
    return spot;
  };
  const rowOf = rowsOf(nodes, arrows);
  const spots = Object.fromEntries(nodes.map((node) => [node, spotIn(rowOf.get(node) ?? 0, false)]));
  const ways = arrows.map((arrow) => {
    const [from, to] = [spots[arrow.from], spots[arrow.to]];
    const step = Math.sign(to.row - from.row);
    const bends = Array.from({ length: Math.abs(to.row - from.row) - 1 }, (_, nth) =>
      spotIn(from.row + step * (nth + 1), true),
    );
    const way = [from, ...bends, to];
    (step > 0 ? way : way.toReversed()).reduce((upper, lower) => (lower.above.push(upper), lower));
    return { ...arrow, way };
  });
  const pull = (/** @type {Spot} */ { above }) =>
    above.length ? above.reduce((sum, { across }) => sum + across, 0) / above.length : 1;
  const breadth = (/** @type {Spot} */ { isBend }) => (isBend ? 0.25 : 1);
  const breadths = rows.map((row) => row.reduce((sum, spot) => sum + breadth(spot), 0));
  const columns = Math.max(1, ...breadths);
  for (const row of rows) {
    // Each goes as nearly below those that lead to it as the others leave room for.
    let [free, needed] = [0, breadths[row[0].row]];
    for (const spot of row.sort((a, b) => pull(a) - pull(b))) {
      const wanted = spot.above.length ? pull(spot) * columns - breadth(spot) / 2 : (columns - breadths[spot.row]) / 2;
      const siblings = spot.above.length ? row.filter((other) => pull(other) === pull(spot)).length : 1;
      const left = Math.min(Math.max(wanted - (siblings - 1) / 2, free), columns - needed);
      spot.across = (left + breadth(spot) / 2) / columns;
      [free, needed] = [left + breadth(spot), needed - breadth(spot)];
    }
  }
  return { spots, ways, rows: rows.length, columns };
}
