// A plot's Petri net, with the tokens where they are.

import { el } from "../dom.js";
import { act } from "../state.js";
import { clipped, moment } from "../words.js";
import { layOut } from "./layers.js";

const [WIDTH, COLUMN, ROW, RADIUS, BOX] = [380, 122, 40, 8, 20];
const LETTERS_SHOWN = 18;

/** @param {string} name */
function label(name) {
  return clipped(name, LETTERS_SHOWN);
}

/** @param {Transition} transition */
function standing({ gathering_at, enabled, firings }) {
  return gathering_at ? "gathering" : enabled ? "waiting" : firings ? "fired" : "idle";
}

/** @param {Plot} plot */
export function net({ start, state: { places, transitions } }) {
  const arrows = Object.entries(transitions).flatMap(([name, transition]) => [
    ...transition.from.map((place) => ({ from: `p ${place}`, to: `t ${name}`, isElse: false })),
    ...transition.to.map((place) => ({ from: `t ${name}`, to: `p ${place}`, isElse: false })),
    ...(transition.else ?? []).map((place) => ({ from: `t ${name}`, to: `p ${place}`, isElse: true })),
  ]);
  const isDrawn = (/** @type {string} */ place) =>
    places[place] > 0 || arrows.some(({ from, to }) => [from, to].includes(`p ${place}`));
  const drawn = [...new Set([...start, ...Object.keys(places).filter(isDrawn)])];
  const { spots, ways, rows, columns } = layOut(
    [...drawn.map((place) => `p ${place}`), ...Object.keys(transitions).map((name) => `t ${name}`)],
    arrows,
  );
  const width = Math.max(WIDTH, columns * COLUMN);
  /** @type {(spot: import("./layers.js").Spot) => Point} */
  const point = ({ row, across }) => [across * width, row * ROW + BOX];

  /** @param {(typeof ways)[0]} arrow */
  const arc = ({ way, isElse }) => {
    const down = Math.sign(way[1].row - way[0].row);
    // A token that is put back goes up beside the arrow that took it.
    const points = way.map(point).map(([x, y]) => [x + (down < 0 ? 6 : 0), y]);
    const end = points[points.length - 1];
    [points[0][1], end[1]] = [points[0][1] + (down * BOX) / 2, end[1] - (down * BOX) / 2];
    const curves = points.slice(1).map(([x, y], nth) => {
      const middle = (y + points[nth][1]) / 2;
      return `C${points[nth][0]} ${middle} ${x} ${middle} ${x} ${y}`;
    });
    return el("path.arc", {
      class: isElse && "else",
      d: `M${points[0]}${curves.join("")}m-3 ${-4 * down}l3 ${4 * down}l3 ${-4 * down}`,
    });
  };
  /** @param {string} name */
  const place = (name) => {
    const [[x, y], tokens] = [point(spots[`p ${name}`]), places[name]];
    return el(
      "g.place",
      { class: tokens > 0 && "marked" },
      el("title", {}, `${name}: ${tokens}`),
      el("circle", { cx: x, cy: y, r: RADIUS }),
      tokens > 0 && el("text.tokens", { x, y: y + 3.5 }, tokens > 1 ? tokens : "●"),
      el("text", { x: x + RADIUS + 4, y: y + 3.5 }, label(name)),
    );
  };
  /** @param {[string, Transition]} entry */
  const box = ([name, transition]) => {
    const [[x, y], last, length] = [point(spots[`t ${name}`]), transition.last_fired_ms, label(name).length * 5.6 + 14];
    const story = [
      name,
      ...transition.waits,
      ...(last === null ? [] : [`last fired on ${moment(last)}; click to go back`]),
    ];
    return el(
      "g.transition",
      { class: standing(transition), onclick: () => last !== null && act("go_to", { time_ms: last + 1 }) },
      el("title", {}, story.join("\n")),
      el("rect", { x: x - length / 2, y: y - BOX / 2, width: length, height: BOX, rx: 4 }),
      el("text.label", { x, y: y + 3.5 }, label(name)),
    );
  };
  return el(
    "div.net",
    {},
    el(
      "svg.chart",
      {
        viewBox: `0 0 ${width} ${(rows - 1) * ROW + 2 * BOX}`,
        style: `min-width: ${width * 0.8}px`,
        role: "img",
        "aria-label": "The plot's net",
      },
      el("g", {}, ways.map(arc)),
      el("g", {}, drawn.map(place)),
      el("g", {}, Object.entries(transitions).map(box)),
    ),
  );
}
