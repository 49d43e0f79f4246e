// The notable events that are known in a place, and who told whom of one of them.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { personLink } from "../selection.js";
import { askAnew } from "../state.js";
import { counted, moment, relative, span } from "../words.js";
import { chip, dot, nothing, section, timeLink } from "./parts.js";

/** Deeper than this, a chain of tellings is no longer set in. */
const INDENTS_MAX = 8;

/**
 * Each is set in under the one who told it, so that shows however close the tellings were. A dot tells when.
 * @param {Knower[]} knowers in the order in which they heard
 */
function spreadTree(knowers) {
  const [names, left] = [new Set(knowers.map(({ name }) => name)), new Set(knowers)];
  const [first, last] = [knowers[0].heard, knowers[knowers.length - 1].heard];
  /**
   * @param {Knower} knower
   * @param {number} depth
   * @returns {import("../dom.js").Child}
   */
  const branch = (knower, depth) => {
    if (!left.delete(knower)) return null;
    const { name, source, heard, area, home } = knower;
    const listeners = knowers.filter((other) => other.source === name).map((other) => branch(other, depth + 1));
    const colour = colourOf("settlement", home);
    const namesTeller = source && (depth === 0 || depth > INDENTS_MAX);
    return el(
      "li",
      { "data-key": name },
      el(
        "div.knower",
        { title: `${name} ${source ? `had it from ${source}` : "was there"}: ${moment(heard)}, in ${area}` },
        el("span.grow", {}, personLink(knower), namesTeller && el("small.whence", {}, `from ${relative(source)}`)),
        timeLink(heard, source ? `+${span(heard - first)}` : "was there"),
        el(
          "span.when",
          {},
          el("i", { style: `left: ${(100 * (heard - first)) / (last - first || 1)}%; background: ${colour}` }),
        ),
      ),
      listeners.some(Boolean) && el("ul", { class: depth >= INDENTS_MAX && "flat" }, listeners),
    );
  };
  // One who forgot it and was told again may be in a ring, which has no first.
  const roots = [...knowers.filter(({ source }) => !names.has(source ?? "")), ...knowers];
  const homes = [...new Set(knowers.map(({ home }) => home))];
  return [
    el(
      "ul.lineage.spread",
      { "aria-label": "Who told whom" },
      roots.map((root) => branch(root, 0)),
    ),
    el(
      "ul.curves",
      {},
      homes.map((home) => el("li", {}, dot(colourOf("settlement", home)), relative(home))),
    ),
  ];
}

/** @param {Rumours} rumours */
export function rumoursTab({ tales, more, spread }) {
  if (!spread) return nothing("Nobody here knows of any notable event.");
  /** @param {Rumours["tales"][0]} tale */
  const card = ({ key, fact, knowers }) => {
    const isOpen = key === spread.key;
    const onclick = () => askAnew({ tale: key });
    return el(
      "li.card",
      { class: isOpen && "chosen", "data-key": key },
      el(
        "div.row",
        {},
        el("button.link", { onclick, "aria-expanded": String(isOpen) }, fact.says),
        chip(counted(knowers, "knows", "know")),
      ),
      el("small", {}, `${moment(fact.at_ms)}, in ${fact.area}`),
      isOpen && [spreadTree(spread.knowers), spread.more > 0 && nothing(`And ${spread.more} more.`)],
    );
  };
  return section(
    "What is known here, latest first",
    el("ul.cards.tales", {}, tales.map(card)),
    more > 0 && nothing(`And ${more} earlier. Select a smaller place to see them.`),
  );
}
