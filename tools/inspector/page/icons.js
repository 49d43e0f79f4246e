// Line drawings on a grid of 24, for the page's buttons and for things on the map.

import { el } from "./dom.js";

const ICONS = {
  play: "M8 5l11 7-11 7z",
  pause: "M8 5v14M16 5v14",
  step: "M6 6l8 6-8 6zM18 6v12",
  back: "M4 5v5h5M4.5 10A8 8 0 1 1 5 16",
  select: "M6 4l12 8-5.5 1.5L10 19z",
  spawn: "M12 5v14M5 12h14",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  enter: "M12 3.5a2 2 0 1 0 .01 0M12 9v6l-3 6M12 15l3 6M7 12l5-3 5 3",
  place: "M12 21s-7-6.5-7-11a7 7 0 0 1 14 0c0 4.5-7 11-7 11zM12 8v4M10 10h4",
  wall: "M3 5h18v14H3zM3 12h18M9 5v7M15 12v7",
  floor: "M4 15l9-10 7 6-7 8H8zM9 9.5l7 6",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  minus: "M5 12h14",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  load: "M12 16V5M7 9l5-5 5 5M5 20h14",
  search: "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5L21 21",
  eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 .01 0",
  pin: "M9 4h6l-1 6 3 4H7l3-4zM12 14v7",
  follow: "M12 6a6 6 0 1 0 .01 0M12 2v6M12 16v6M2 12h6M16 12h6",
  stop: "M8 3h8l5 5v8l-5 5H8l-5-5V8zM10 9v6M14 9v6",
  command: "M5 7l5 5-5 5M13 17h6",
  close: "M6 6l12 12M18 6L6 18",
  chevron: "M9 6l6 6-6 6",
  warning: "M12 4l10 17H2zM12 10v5M12 18v.01",
  help: "M12 3a9 9 0 1 0 .01 0M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.01",
  menu: "M4 7h16M4 12h16M4 17h16",
  people: "M9 4a3.5 3.5 0 1 0 .01 0M2.5 20a6.5 6.5 0 0 1 13 0M16 4.5a3.3 3.3 0 0 1 0 6.3M18 14.5a6.5 6.5 0 0 1 3.5 5.5",
  key: "M5 7h.01M5 12h.01M5 17h.01M10 7h10M10 12h10M10 17h10",
  branch: "M4 17h16M7 17c5 0 3-10 8-10h5M17 4l3 3-3 3",
  sun: "M12 8a4 4 0 1 0 .01 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
};

/** A thing gets the drawing of the first of its kinds that has one of these words in its name. */
const THINGS = Object.entries({
  "plot vegetable field crop flower garden grain":
    "M12 21v-9M12 14c-5 0-7-3-7-7 5 0 7 3 7 7M12 11c0-4 2-7 7-7 0 4-2 7-7 7",
  "bed cot bunk": "M3 6v13M3 15h18v4M21 15v-2a3 3 0 0 0-3-3h-7v5M7 10.5a1.5 1.5 0 1 0 .01 0",
  "spot mark post": "M12 9a3 3 0 1 0 .01 0",
  "chair seat stool bench pew": "M8 4v16M8 13h9v7M8 9h2",
  "table desk": "M3 9h18M6 9v10M18 9v10M6 13h12",
  "door gate hatch": "M6 21V4h12v17M3 21h18M14.5 12.5v.01",
  key: "M8 11a4 4 0 1 0 .01 0M11 12l9-8M17 7l3 3M14.5 9.5l2 2",
  "stove oven fire forge hearth grill furnace kiln":
    "M12 3c1 4 6 6 6 11a6 6 0 0 1-12 0c0-2 1-3.5 2.5-4.5 0 2 1 3 2 3C10 9 10 6 12 3z",
  "butt well pond water can trough tap pump": "M12 3s6 7 6 11.5a6 6 0 0 1-12 0C6 10 12 3 12 3z",
  "vat barrel keg cask": "M8 4h8c2 5 2 11 0 16H8C6 15 6 9 8 4zM7 9h10M7 15h10",
  "bar counter stall shop till": "M3 10l2-6h14l2 6zM5 10v10h14V10M9 20v-5h6v5",
  "cart wagon barrow": "M2 6h3l2 9h12l2-7H6M9 17.5a1.5 1.5 0 1 0 .01 0M17 17.5a1.5 1.5 0 1 0 .01 0",
  "seam rock stone ore heap pile coal": "M3 19l4-9 4 3 3-8 7 14z",
  "tree wood log prop timber": "M12 3l6 8h-3l4 6H5l4-6H6zM12 17v4",
  "apple food bread fruit": "M12 8c-4-3-8 0-7 6s5 8 7 6c2 2 6 0 7-6s-3-9-7-6zM12 8c0-2 1-4 3-5",
  "bell button": "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4",
  "dartboard target": "M12 4a8 8 0 1 0 .01 0M12 8.5a3.5 3.5 0 1 0 .01 0",
  "dance music": "M9 17V6l10-2v11M6.5 14.5a2.5 2.5 0 1 0 .01 0M16.5 12.5a2.5 2.5 0 1 0 .01 0",
  "axe hammer pick tool anvil": "M5 20L16 8M11 4c4 0 8 3 9 8l-4-4z",
  "chest larder store crate crates box bin container coffer shed": "M4 10h16v10H4zM4 10l2-5h12l2 5M10 14h4",
}).map(([words, drawing]) => ({ words: words.split(" "), path: new Path2D(drawing) }));

/** An event gets the drawing that has a word of its name, or else a mark of exclamation. */
const EVENTS = Object.entries({
  "fight battle brawl duel attack": "M4 4l13 13M20 4L7 17M14 19l5-5M5 14l5 5M17 17l3 3M7 17l-3 3",
  "robbery theft burglary": "M9 3h6l-2 4c4 2 7 6 7 10 0 3-3 4-8 4s-8-1-8-4c0-4 3-8 7-10zM9 7h6",
  "killing murder": "M12 3a7 7 0 0 0-4 13v4h8v-4a7 7 0 0 0-4-13zM9.5 11v.5M14.5 11v.5M12 17v3",
  "death burial funeral": "M12 4v16M7 9h10",
  "raid fire arson": "M12 3c1 4 6 6 6 11a6 6 0 0 1-12 0c0-2 1-3.5 2.5-4.5 0 2 1 3 2 3C10 9 10 6 12 3z",
  "wedding marriage": "M12 20S4 15 4 9.5a4 4 0 0 1 8-1 4 4 0 0 1 8 1C20 15 12 20 12 20z",
  birth: "M12 3l2.5 6.5H21l-5 4.5 2 7-6-4-6 4 2-7-5-4.5h6.5z",
  "shortage famine": "M4 18l6-6 3 3 7-8M15 7h5v5",
  arrest: "M6 4v16M12 4v16M18 4v16M4 8h16M4 16h16",
  "outlawry bounty": "M5 3h14v18H5zM12 7a2.5 2.5 0 1 0 .01 0M9 17h6",
  done: "M5 13l5 5 9-11",
});

/** @param {string} what */
export function drawingOfEvent(what) {
  const fitting = EVENTS.find(([words]) => what.split("_").some((word) => words.split(" ").includes(word)));
  return fitting?.[1] ?? "M12 5v9M12 19v.01";
}

/** @param {string} drawing */
function picture(drawing) {
  return el("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, el("path", { d: drawing }));
}

/** @param {{ what: string, is_misdeed: boolean }} event */
export function eventIcon({ what, is_misdeed }) {
  return el("span.event", { class: is_misdeed && "misdeed" }, picture(drawingOfEvent(what)));
}

/** @type {WeakMap<Kind, Path2D | null>} */
const drawings = new WeakMap();

/** @param {Kind} kind */
export function drawingOf(kind) {
  if (!drawings.has(kind)) {
    const fitting = kind.lineage.map((name) =>
      THINGS.find(({ words }) => name.split(/[_-]/).some((word) => words.includes(word))),
    );
    drawings.set(kind, fitting.find(Boolean)?.path ?? null);
  }
  return drawings.get(kind);
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return picture(ICONS[name]);
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 */
export function iconButton(name, label, attributes) {
  return el("button.round", { title: label, "aria-label": label, type: "button", ...attributes }, icon(name));
}
