// Finding an area, an actor or a thing by name.

import { el, show } from "../dom.js";
import { icon } from "../icons.js";
import { visit } from "../selection.js";
import { ask } from "../server.js";
import { complain, kindOf } from "../state.js";
import { ownName } from "../words.js";
import { badge } from "./tree.js";

/** @type {Entry[] | null} */
let matches = null;
let [typed, chosen] = ["", 0];
/** The search for what was last typed. */
let searching = Promise.resolve();

/** @param {string} text */
async function search(text) {
  typed = text;
  const found = text.trim() ? await ask("search", { text }) : null;
  if (text !== typed) return;
  [matches, chosen] = [found, 0];
  drawSearch();
}

/** @param {Entry} entry */
function go({ name }) {
  const input = /** @type {HTMLInputElement} */ (document.querySelector("#search input"));
  [input.value, typed, matches] = ["", "", null];
  input.blur();
  document.body.classList.remove("sidebar-open");
  visit(name);
}

/** @param {KeyboardEvent} event */
async function onkeydown({ key }) {
  await searching;
  if (!matches?.length) return;
  if (key === "Enter") go(matches[chosen]);
  else chosen = (chosen + matches.length + Number(key === "ArrowDown") - Number(key === "ArrowUp")) % matches.length;
  drawSearch();
}

export function drawSearch() {
  /**
   * @param {Entry} entry
   * @param {number} nth
   */
  const option = (entry, nth) =>
    el(
      "li",
      { role: "option", "aria-selected": String(nth === chosen), onclick: () => go(entry) },
      badge(entry),
      el(
        "span",
        {},
        ownName(entry.name),
        el(
          "small",
          {},
          [kindOf(entry.kind).name, entry.name.split("/").slice(0, -1).join("/")].filter(Boolean).join(" · "),
        ),
      ),
    );
  const oninput = (/** @type {any} */ event) => (searching = search(event.target.value).catch(complain));
  show(
    "search",
    el(
      "label",
      {},
      icon("search"),
      el("input", {
        type: "search",
        "aria-label": "Search by name",
        placeholder: "Search by name",
        autocomplete: "off",
        oninput,
        onkeydown,
      }),
    ),
    matches &&
      el(
        "ul",
        { role: "listbox" },
        matches.length ? matches.map(option) : el("li.quiet", {}, "Nothing has that name."),
      ),
  );
}
