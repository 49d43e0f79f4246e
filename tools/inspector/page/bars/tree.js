// The tree of areas. The membrane shows as the line between those that are lit and those that are not.

import { colourOfKind } from "../colours.js";
import { byId, el, show } from "../dom.js";
import { rove, UP_AND_DOWN } from "../focus.js";
import { icon, iconButton } from "../icons.js";
import { flyToFit } from "../map/camera.js";
import { CHILDREN_SHOWN, select, visit } from "../selection.js";
import { kindOf, stale, state } from "../state.js";
import { calling, ownName, whole } from "../words.js";

/** Where the selected row was last brought into view, and whose it was if the user has scrolled away since. */
let [shownAt, leftAlone] = ["", /** @type {string | null} */ (null)];

/**
 * @param {Entry} entry
 * @param {string} tone for an area, `expanded`, `point` or `dormant`
 */
export function badge({ sort, kind }, tone = "point") {
  const own = kindOf(kind);
  if (sort === "actor") return el("i.swatch.actor", { style: `background: ${colourOfKind(own)}`, title: own.name });
  return el("i.swatch", { class: sort === "area" ? tone : "thing", title: sort === "area" && tone });
}

/**
 * @param {string | null} name
 * @param {number} shown 0 closes it
 */
function open(name, shown) {
  if (shown) {
    state.open.set(name, shown);
  } else {
    // The branches that were open only for the selection's sake stay so.
    for (const { entry, is_open } of state.tree) {
      if (entry && is_open && !state.open.has(entry.name)) state.open.set(entry.name, CHILDREN_SHOWN);
    }
    state.open.delete(name);
    state.reveals = false;
  }
  leftAlone = state.selected;
  stale();
}

/**
 * @param {TreeRow} row
 * @param {string | null} stop the row that Tab stops at
 */
function rowOf({ depth, entry, people, opens, is_open, expanded, observed, pinned, dormant, more, of = null }, stop) {
  const style = `padding-left: ${4 + depth * 12}px`;
  if (!entry) {
    const onclick = () => open(of, (state.open.get(of) ?? CHILDREN_SHOWN) + 4 * CHILDREN_SHOWN);
    return el(
      "li.more",
      { style, "data-key": `more of ${of}` },
      el("button.link.row-stop", { onclick, tabindex: -1 }, `${whole(more ?? 0)} more`),
    );
  }
  const [{ name }, tone] = [entry, expanded ? "expanded" : dormant ? "dormant" : "point"];
  const [called, whence] = entry.sort === "area" ? [ownName(name)] : calling(entry, of);
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (!["ArrowLeft", "ArrowRight"].includes(event.key) || event.altKey) return;
    event.preventDefault();
    if (opens && is_open === (event.key === "ArrowLeft")) open(name, is_open ? 0 : CHILDREN_SHOWN);
  };
  return el(
    "li",
    {
      style,
      role: "treeitem",
      "data-key": name,
      class: entry.sort === "area" && tone,
      "aria-selected": String(name === state.selected),
      "aria-expanded": opens && String(is_open),
      onkeydown,
    },
    opens
      ? iconButton("chevron", `${is_open ? "Close" : "Open"} ${name}`, {
          onclick: () => open(name, is_open ? 0 : CHILDREN_SHOWN),
          tabindex: -1,
        })
      : el("span.leaf"),
    el(
      "button.name.row-stop",
      { title: name, onclick: () => visit(name), tabindex: name === stop ? 0 : -1 },
      badge(entry, tone),
      el("span", {}, called, whence && el("small.whence", {}, whence)),
    ),
    observed && el("span", { title: "observed" }, icon("eye")),
    pinned && el("span", { title: "pinned" }, icon("pin")),
    el("span.count", { title: "actors" }, people ? whole(people) : ""),
  );
}

function keepSelectionInView() {
  const row = /** @type {HTMLElement | null} */ (byId("tree").querySelector('[aria-selected="true"]'));
  if (leftAlone !== state.selected) leftAlone = null;
  // The key below it grows and shrinks.
  const nth = state.tree.findIndex(({ entry }) => entry?.name === state.selected);
  const at = `${state.selected} ${nth} ${byId("tree").clientHeight}`;
  if (at !== shownAt && !leftAlone) row?.scrollIntoView({ block: "nearest" });
  shownAt = at;
}

export function drawTree() {
  const showAll = () => {
    select(null);
    flyToFit(state.world.bounds);
  };
  const stop = state.tree.some(({ entry }) => entry?.name === state.selected) ? state.selected : null;
  const world = el(
    "li",
    { role: "treeitem", "aria-selected": String(!state.selected) },
    el("button.name.whole.row-stop", { onclick: showAll, tabindex: stop ? -1 : 0 }, "The whole world"),
  );
  const onkeydown = (/** @type {KeyboardEvent} */ event) => rove(event, ".row-stop", UP_AND_DOWN);
  const onwheel = () => (leftAlone = state.selected);
  const rows = state.tree.map((row) => rowOf(row, stop));
  show("tree", el("ul", { role: "tree", onkeydown, onwheel }, world, rows));
  keepSelectionInView();
}
