// Finding an area, an actor or a thing by its name or its kind.

import { byId, el, show } from "../dom.js";
import { focusOn } from "../focus.js";
import { icon } from "../icons.js";
import { visit } from "../selection.js";
import { ask } from "../server.js";
import { complain, kindOf, state } from "../state.js";
import { calling, counted, spaced, whole } from "../words.js";
import { seek } from "./people.js";
import { badge } from "./tree.js";

const MATCHES_SHOWN = 50;
const MATCHES_MAX = 2000;

/** @type {Matches | null} */
let matches = null;
let [typed, chosen] = ["", 0];
/** The search for what was last typed. */
let searching = Promise.resolve();

/**
 * @param {string} text
 * @param {number} shown
 */
async function search(text, shown) {
  typed = text;
  const found = text.trim() ? await ask("search", { text, shown }) : null;
  if (text !== typed) return;
  [matches, chosen] = [found, shown > MATCHES_SHOWN ? chosen : 0];
  drawSearch();
}

function close() {
  const input = /** @type {HTMLInputElement} */ (byId("search").querySelector("input"));
  [input.value, typed, matches] = ["", "", null];
  document.body.classList.remove("sidebar-open");
  focusOn("view");
  drawSearch();
}

/** @param {Entry} entry */
function go({ name }) {
  close();
  visit(name);
}

/** @param {KeyboardEvent} event */
async function onkeydown(event) {
  const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  if (step || event.key === "Escape") event.preventDefault();
  if (event.key === "Escape") return close();
  if (!(event.target instanceof HTMLInputElement)) return;
  await searching;
  const best = matches?.best ?? [];
  if (!best.length) return;
  if (event.key === "Enter") return go(best[chosen]);
  chosen = (chosen + best.length + step) % best.length;
  drawSearch();
  byId("search").querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Entry} entry
 * @param {number} nth
 */
function option(entry, nth) {
  const [called, whence] = calling(entry, null);
  return el(
    "li",
    { role: "option", "aria-selected": String(nth === chosen), onclick: () => go(entry) },
    badge(entry),
    el("span", {}, called, el("small", {}, [spaced(kindOf(entry.kind).name), whence].filter(Boolean).join(" · "))),
  );
}

/** @param {Matches} found */
function results({ best, count }) {
  if (!count) return el("div.matches", {}, el("p.quiet", {}, "Nothing has that name or kind."));
  const word = typed.trim().toLowerCase().replaceAll(" ", "_");
  const kind = state.world.kinds.find(({ name, actor }) => actor && name.toLowerCase() === word)?.name;
  const more = () => (searching = search(typed, 4 * best.length).catch(complain));
  return el(
    "div.matches",
    {},
    el("ul", { role: "listbox", tabindex: -1 }, best.map(option)),
    el(
      "p.row",
      {},
      el("small.grow", {}, count > best.length && `${whole(best.length)} of `, counted(count, "match", "matches")),
      count > best.length && best.length < MATCHES_MAX && el("button.link", { onclick: more }, "Show more"),
      kind && el("button.link", { onclick: () => [close(), seek({ kind })] }, `List every ${spaced(kind)}`),
    ),
  );
}

export function drawSearch() {
  const oninput = (/** @type {any} */ event) => (searching = search(event.target.value, MATCHES_SHOWN).catch(complain));
  const input = { type: "search", "aria-label": "Search", placeholder: "Name or trade", autocomplete: "off", oninput };
  show(
    "search",
    el("div", { onkeydown }, el("label", {}, icon("search"), el("input", input)), matches && results(matches)),
  );
}

addEventListener("pointerdown", (event) => {
  if (matches && !byId("search").contains(/** @type {Node} */ (event.target))) close();
});
