// The notable events that are known in a place, and who told whom of one of them.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { visit } from "../selection.js";
import { changed, stale } from "../state.js";
import { counted, HOUR, moment, ownName } from "../words.js";
import { ticksOver } from "./chart.js";
import { chip, dot, nothing, section } from "./parts.js";

const [WIDTH, LEFT, RIGHT, ROW] = [380, 18, 64, 14];

/**
 * Each is followed by those whom it told.
 * @param {Knower[]} knowers
 */
function inOrderOfTelling(knowers) {
  const [names, left] = [new Set(knowers.map(({ name }) => name)), new Set(knowers)];
  /** @type {(teller: Knower) => Knower[]} */
  const withListeners = (teller) =>
    left.delete(teller)
      ? [teller, ...knowers.filter(({ source }) => source === teller.name).flatMap(withListeners)]
      : [];
  // One who forgot it and was told again may be in a ring, which has no first.
  return [...knowers.filter(({ source }) => !names.has(source ?? "")), ...knowers].flatMap(withListeners);
}

/**
 * Time runs to the right. A line leads from each teller to those whom it told, when it told them.
 * @param {Knower[]} knowers
 */
function spreadChart(knowers) {
  const rows = inOrderOfTelling(knowers);
  const first = knowers[0].heard;
  const last = Math.max(first + HOUR, ...knowers.map(({ heard }) => heard));
  const x = (/** @type {Knower} */ { heard }) => LEFT + ((WIDTH - LEFT - RIGHT) * (heard - first)) / (last - first);
  const y = (/** @type {Knower} */ knower) => rows.indexOf(knower) * ROW + 8;
  const height = rows.length * ROW + 20;
  /** @param {Knower} knower */
  const telling = (knower) => {
    const teller = rows.find(({ name }) => name === knower.source);
    return teller && el("path.telling", { d: `M${x(teller)} ${y(teller)}V${y(knower)}H${x(knower)}` });
  };
  /** @param {Knower} knower */
  const mark = (knower) => {
    const { name, source, heard, area, home } = knower;
    const colour = colourOf("settlement", home);
    return el(
      "g.knower",
      { onclick: () => visit(name) },
      el("title", {}, `${name} ${source ? `had it from ${source}` : "was there"}: ${moment(heard)}, in ${area}`),
      el("circle", { cx: x(knower), cy: y(knower), r: 3.4, stroke: colour, fill: source ? "var(--night)" : colour }),
      el("text.label", { x: x(knower) + 7, y: y(knower) + 3.5 }, ownName(name)),
    );
  };
  const ticks = ticksOver(first, last, 5).map(({ time, label }) => {
    const at = x({ ...knowers[0], heard: time });
    return [
      el("line", { x1: at, x2: at, y1: 0, y2: height - 16 }),
      el("text", { x: at, y: height - 3, "text-anchor": "middle" }, label),
    ];
  });
  const homes = [...new Set(knowers.map(({ home }) => home))];
  return [
    el(
      "svg.chart.spread",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "Who told whom" },
      el("g", {}, ticks),
      el("g", {}, rows.map(telling)),
      el("g", {}, rows.map(mark)),
    ),
    el(
      "ul.curves",
      {},
      homes.map((home) => el("li", {}, dot(colourOf("settlement", home)), home)),
      el("li.quiet", {}, "a filled dot is a witness"),
    ),
  ];
}

/** @param {Rumours} rumours */
export function rumoursTab({ tales, more, spread }) {
  if (!spread) return nothing("Nobody here knows of any notable event.");
  /** @param {Rumours["tales"][0]} tale */
  const card = ({ key, fact, knowers }) => {
    const isOpen = key === spread.key;
    const onclick = () => {
      changed({ tale: key });
      stale();
    };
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
      isOpen && [spreadChart(spread.knowers), spread.more > 0 && nothing(`And ${spread.more} more.`)],
    );
  };
  return section(
    "What is known here, latest first",
    el("ul.cards.tales", {}, tales.map(card)),
    more > 0 && nothing(`And ${more} earlier. Select a smaller place to see them.`),
  );
}
