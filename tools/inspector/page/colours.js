// One colour for each name, the same wherever it is drawn and whatever was looked at before.

import { state } from "./state.js";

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

/** The names that a world declares of each family, in their order. @satisfies {Record<string, (world: World) => string[]>} */
const DECLARED = {
  kind: ({ kinds }) => kinds.filter(({ actor, player }) => actor && !player).map(({ name }) => name),
  rule: ({ rules }) => [...rules.activities, ...rules.roles, ...rules.goals],
  good: ({ goods }) => goods,
  need: ({ kinds }) => kinds.flatMap(({ needs }) => needs),
  genius: ({ rules }) => ["", ...rules.specialists],
  settlement: () => [],
};

/** @type {WeakMap<World, Map<string, string>>} */
const known = new WeakMap();

/** @param {number} nth */
export function colourAt(nth) {
  return PALETTE[nth] ?? `hsl(${Math.round(nth * 137.5) % 360} ${48 + (nth % 2) * 26}% ${58 + (nth % 3) * 9}%)`;
}

/**
 * A place in the order for a name that has none. Those that differ only in their numbers follow each other.
 * @param {string} name
 */
function placeFor(name) {
  const stem = [...name.replace(/\d/g, "")].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 997, 0);
  return (name.match(/\d+/g) ?? []).reduce((sum, digits) => sum + (Number(digits) % 1e6), stem);
}

/**
 * @param {keyof typeof DECLARED} family
 * @param {string} name
 */
export function colourOf(family, name) {
  const [colours, key] = [known.get(state.world) ?? new Map(), `${family} ${name}`];
  if (!colours.has(key)) {
    const nth = [...new Set(DECLARED[family](state.world))].indexOf(name);
    known.set(state.world, colours.set(key, colourAt(nth < 0 ? placeFor(name) : nth)));
  }
  return /** @type {string} */ (colours.get(key));
}

/** @param {Kind} kind of an actor */
export function colourOfKind({ name, player }) {
  return player ? "#ffffff" : colourOf("kind", name);
}
