// The tree of areas. The membrane shows as the line between those that are lit and those that are not.

import { colourOf } from "../colours.js";
import { el, show } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { flyToFit } from "../map/camera.js";
import { CHILDREN_SHOWN, select, visit } from "../selection.js";
import { kindOf, stale, state } from "../state.js";
import { number, ownName } from "../words.js";

/**
 * @param {Entry} entry
 * @param {string} tone for an area, `expanded`, `point` or `dormant`
 */
export function badge({ sort, kind }, tone = "point") {
  if (sort === "actor") return el("i.swatch.actor", { style: `background: ${colourOf("kind", kindOf(kind).name)}` });
  return el("i.swatch", { class: sort === "area" ? tone : "thing", title: sort === "area" && tone });
}

/**
 * @param {string | null} name
 * @param {number} shown 0 closes it
 */
function open(name, shown) {
  if (shown) state.open.set(name, shown);
  else state.open.delete(name);
  stale();
}

/** @param {TreeRow} row */
function rowOf({ depth, entry, people, opens, expanded, observed, pinned, dormant, more, of = null }) {
  const style = `padding-left: ${4 + depth * 12}px`;
  if (!entry) {
    const onclick = () => open(of, (state.open.get(of) ?? 0) + 4 * CHILDREN_SHOWN);
    return el(
      "li.more",
      { style, "data-key": `more of ${of}` },
      el("button.link", { onclick }, `${number(more ?? 0)} more`),
    );
  }
  const [{ name }, tone] = [entry, expanded ? "expanded" : dormant ? "dormant" : "point"];
  const isOpen = state.open.has(name);
  return el(
    "li",
    {
      style,
      role: "treeitem",
      "data-key": name,
      class: entry.sort === "area" && tone,
      "aria-selected": String(name === state.selected),
      "aria-expanded": opens && String(isOpen),
    },
    opens
      ? iconButton("chevron", `${isOpen ? "Close" : "Open"} ${name}`, {
          onclick: () => open(name, isOpen ? 0 : CHILDREN_SHOWN),
        })
      : el("span.leaf"),
    el("button.name", { title: name, onclick: () => visit(name) }, badge(entry, tone), el("span", {}, ownName(name))),
    observed && el("span", { title: "observed" }, icon("eye")),
    pinned && el("span", { title: "pinned" }, icon("pin")),
    el("span.count", { title: "actors" }, people ? number(people) : ""),
  );
}

export function drawTree() {
  const showAll = () => {
    select(null);
    flyToFit(state.world.bounds);
  };
  const whole = el(
    "li",
    { role: "treeitem", "aria-selected": String(!state.selected) },
    el("button.name.whole", { onclick: showAll }, "The whole world"),
  );
  show("tree", el("ul", { role: "tree" }, whole, state.tree.map(rowOf)));
}
