// All that the page knows. Its parts change this and call `changed`, and draw themselves from it.

import { ask, Refusal } from "./server.js";

/** @typedef {"select" | "spawn" | "move" | "enter" | "place" | "wall" | "floor"} Tool */
/** @typedef {{ label: string, run: () => unknown }} Remedy */
/** @typedef {{ id: number, tone: "note" | "good" | "bad", title: string, text?: string, remedy?: Remedy }} Notice */

/** @type {Kind} */
const NO_KIND = { name: "", lineage: [], props: [], needs: [], actor: false, player: false, concrete: false };
export const ROWS_SHOWN = 40;

export const state = {
  world: await ask("world"),
  /** @type {Scene | null} */
  scene: null,
  /** @type {TreeRow[]} */
  tree: [],
  /** The open branches of the tree, and how many children each shows. @type {Map<string | null, number>} */
  open: new Map(),
  /** The tree has a row for what is selected, wherever that goes, until a branch is closed. */
  reveals: true,
  /** @type {string | null} */
  selected: null,
  /** @type {Subject | null} */
  subject: null,
  /** Why what is selected cannot be shown. @type {string | null} */
  missing: null,
  tabs: { actor: "Mind", place: "People", thing: "State", world: "Goods" },
  /** The tale whose spread is shown, and the plot whose net is. @type {string | null} */
  tale: null,
  /** @type {string | null} */
  plot: null,
  /** The one sort of event that a history shows. @type {string | null} */
  only: null,
  /** How many rows a long list in the side panel has. */
  rows: ROWS_SHOWN,
  /** The event that has been jumped to. @type {Annal | null} */
  annal: null,
  /** The table of people. */
  people: {
    isOpen: false,
    /** @type {Sought} */
    sought: {},
    /** @type {string[]} */
    columns: [],
    /** @type {Sort | null} */
    sort: null,
    descending: false,
    shown: 100,
    lights: true,
    /** @type {PeopleTable | null} */
    table: null,
    /** Why there is none. @type {string | null} */
    fault: null,
  },
  showsKey: innerWidth >= 1120,
  /** How far back the charts go. */
  window: 6 * 3600_000,
  /** @type {Tool} */
  tool: "select",
  /** What is spawned or placed. */
  kind: "",
  everyCopy: true,
  refines: true,
  follows: false,
  /** Whom the arrows walk, as the server last found it. @type {string | null} */
  player: null,
  /** @type {"breaks" | "command" | "warnings" | "help" | "aside" | null} */
  popover: null,
  /** @type {Notice[]} */
  notices: [],
  isOffline: false,
};

/** @type {Record<"changed" | "stale", (() => void)[]>} */
const listeners = { changed: [], stale: [] };

/**
 * @param {keyof typeof listeners} what `changed` calls for drawing again, and `stale` for asking again
 * @param {() => void} listener
 */
export function on(what, listener) {
  listeners[what].push(listener);
}

/** @param {Partial<typeof state>} changes */
export function changed(changes = {}) {
  Object.assign(state, changes);
  listeners.changed.forEach((listener) => listener());
}

export function stale() {
  listeners.stale.forEach((listener) => listener());
}

/**
 * Changes something that the server's answers depend on.
 * @param {Partial<typeof state>} changes
 */
export function askAnew(changes) {
  changed(changes);
  stale();
}

let notices = 0;

/**
 * @param {Notice["tone"]} tone
 * @param {string} title
 * @param {string} [text]
 * @param {Remedy} [remedy] a button on it
 */
export function notify(tone, title, text, remedy) {
  const id = ++notices;
  const others = state.notices.filter((notice) => notice.title !== title).slice(-2);
  changed({ notices: [...others, { id, tone, title, text, remedy }] });
  setTimeout(() => dismiss(id), remedy ? 30_000 : tone === "bad" ? 12_000 : 5000);
}

/** @param {number} id */
export function dismiss(id) {
  changed({ notices: state.notices.filter((notice) => notice.id !== id) });
}

/** @param {unknown} error */
export function complain(error) {
  if (error instanceof Refusal) notify("bad", "That was refused", error.message);
  else if (error instanceof TypeError && /fetch|network|load failed/i.test(error.message)) changed({ isOffline: true });
  else reportError(error);
}

/**
 * Has something done. A refusal is shown, and answered with `undefined`.
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} details
 */
export async function act(name, details = {}) {
  try {
    return await ask(name, details);
  } catch (error) {
    complain(error);
    return undefined;
  } finally {
    stale();
  }
}

/** @param {string} line a script's line, without the time */
export function command(line) {
  return act("command", { line });
}

/** @param {number} index */
export function kindOf(index) {
  return state.world.kinds[index] ?? NO_KIND;
}

/** Who is lit up on the map: those in the table of people, once that leaves anybody out. */
export function whoIsLit() {
  const { isOpen, lights, sought, fault } = state.people;
  return isOpen && lights && !fault && Object.values(sought).some(Boolean) ? sought : null;
}
