// The map's key: what the colours and the marks that are in view stand for.

import { colourOf, colourOfKind } from "../colours.js";
import { el, show } from "../dom.js";
import { rove, UP_AND_DOWN } from "../focus.js";
import { eventIcon } from "../icons.js";
import { dot } from "../panels/parts.js";
import { kindOf, state } from "../state.js";
import { spaced, whole } from "../words.js";
import { seek } from "./people.js";

/** @type {unknown[]} */
let drawnFrom = [];

/** @param {Figure[]} actors */
function kindRows(actors) {
  const counts = new Map();
  actors.forEach(({ kind }) => counts.set(kind, (counts.get(kind) ?? 0) + 1));
  return [...counts]
    .sort(([a], [b]) => a - b)
    .map(([index, count], nth) => {
      const kind = kindOf(index);
      const own = {
        tabindex: nth ? -1 : 0,
        title: `List every ${spaced(kind.name)}`,
        onclick: () => seek({ kind: kind.name }),
      };
      const parts = [dot(colourOfKind(kind)), el("span", {}, spaced(kind.name)), el("small", {}, whole(count))];
      return el("li", { "data-key": kind.name }, el("button", own, parts));
    });
}

export function drawKey() {
  const { scene, showsKey } = state;
  // While time runs it would be drawn with every scene, and be too restless to read.
  const sources = [showsKey, scene?.clock.mode === "paused" ? scene : Math.floor(performance.now() / 500)];
  if (sources.every((source, nth) => source === drawnFrom[nth])) return;
  drawnFrom = sources;
  if (!scene || !showsKey) return show("key");
  const goods = [...new Set(scene.things.flatMap(({ goods = [] }) => goods.slice(0, 3).map(([good]) => good)))].sort();
  const marks = [...new Map(scene.marks.map((mark) => [mark.what, mark])).values()];
  const row = (/** @type {import("../dom.js").Child} */ sign, /** @type {string} */ meaning) =>
    el("li", {}, sign, el("span", {}, spaced(meaning)));
  show(
    "key",
    el(
      "div",
      { role: "group", "aria-label": "Key", onkeydown: (event) => rove(event, "button", UP_AND_DOWN) },
      el(
        "ul",
        {},
        row(el("i.swatch.expanded"), "expanded"),
        row(el("i.swatch.point"), "point"),
        scene.prices.length > 0 && row(el("i.swatch.coin"), "price"),
        marks.map((mark) => row(eventIcon(mark), mark.what)),
      ),
      el("ul", {}, kindRows(scene.actors)),
      el(
        "ul",
        {},
        goods.map((good) => row(el("i.swatch.good", { style: `background: ${colourOf("good", good)}` }), good)),
      ),
    ),
  );
}
