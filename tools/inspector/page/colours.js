// One colour for each name, the same wherever it is drawn.

const PALETTE = [
  "#f0b95b",
  "#5cc2f2",
  "#ef7d68",
  "#79d19b",
  "#bb97f2",
  "#f28cc0",
  "#4fd0c7",
  "#c3d65e",
  "#8fa6ff",
  "#e39b6a",
  "#a9c2d6",
  "#e6dd9a",
];

/** @type {Map<string, Map<string, string>>} */
const taken = new Map();

/**
 * Colours are handed out in the order of asking, so that the first dozen of a family differ.
 * @param {"kind" | "rule" | "good" | "need" | "genius" | "settlement"} family
 * @param {string} name
 */
export function colourOf(family, name) {
  const known = taken.get(family) ?? new Map();
  taken.set(family, known);
  if (!known.has(name)) {
    const nth = known.size;
    known.set(name, PALETTE[nth] ?? `hsl(${Math.round(nth * 137.5) % 360} 62% ${62 + (nth % 3) * 6}%)`);
  }
  return /** @type {string} */ (known.get(name));
}
