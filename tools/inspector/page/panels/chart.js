// Charts over time.

import { el } from "../dom.js";
import { act, askAnew, state } from "../state.js";
import { DAY, dayOf, HOUR, MINUTE, number, spaced, timeOfDay } from "../words.js";
import { dot, nothing } from "./parts.js";

/** @typedef {{ name: string, colour: string, values: (number | undefined)[], bold?: boolean[] }} Curve */

const [WIDTH, LEFT, RIGHT, TOP, BOTTOM] = [380, 38, 8, 8, 18];
const STEPS = [
  1000,
  5000,
  15_000,
  MINUTE,
  2 * MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  30 * MINUTE,
  HOUR,
  2 * HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  DAY,
];
const WINDOWS = {
  "1 min": MINUTE,
  "10 min": 10 * MINUTE,
  "1 h": HOUR,
  "6 h": 6 * HOUR,
  "1 day": DAY,
  "7 days": 7 * DAY,
};

/**
 * Round times of the world's clock.
 * @param {number} first
 * @param {number} last
 * @param {number} most
 */
export function ticksOver(first, last, most) {
  const step = STEPS.find((step) => (last - first) / step <= most) ?? Math.ceil((last - first) / most / DAY) * DAY;
  const ticks = [];
  for (
    let clock = Math.ceil((first + state.world.start) / step) * step;
    clock - state.world.start <= last && last > first;
    clock += step
  ) {
    const time = clock - state.world.start;
    ticks.push({ time, label: clock % DAY ? timeOfDay(time, step < MINUTE) : `day ${dayOf(time).number}` });
  }
  return ticks;
}

export function windowPicker() {
  /** @param {number} window */
  const pick = (window) => askAnew({ window });
  const buttons = Object.entries(WINDOWS).map(([label, span]) =>
    el("button", { "aria-pressed": String(span === state.window), onclick: () => pick(span) }, label),
  );
  return el(
    "div.segments",
    { role: "group", "aria-label": "How far back the charts go", "data-key": "window" },
    buttons,
  );
}

/**
 * One curve for each name that the samples have under a heading.
 * @param {Sample[]} samples
 * @param {keyof Sample["figures"]} heading
 * @param {(name: string) => string} colourOf
 * @returns {Curve[]}
 */
export function curvesOf(samples, heading, colourOf) {
  const names = [...new Set(samples.flatMap((sample) => Object.keys(sample.figures[heading] ?? {})))].sort();
  const valueIn = (/** @type {Sample} */ { figures }, /** @type {string} */ name) =>
    Object.hasOwn(figures[heading] ?? {}, name) ? figures[heading]?.[name] : undefined;
  const curves = names.map((name) => ({ name, values: samples.map((sample) => valueIn(sample, name) ?? undefined) }));
  const drawn = curves.filter(({ values }) => values.some((value) => value !== undefined));
  return drawn.map((curve) => ({ ...curve, colour: colourOf(curve.name) }));
}

/** @param {number} value */
function levelLabel(value) {
  return Math.abs(value) >= 1e4 && Math.abs(value) < 1e6 ? `${number(value / 1000)}k` : number(value);
}

/** @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 2, 3, 4, 5, 6, 8, 10].find((digit) => digit * unit >= value) ?? 10) * unit;
}

/**
 * How far up a value is, from 0 to 1, and which values get a line.
 * @param {number[]} values
 * @param {boolean} mayBeLog for values that lie so far apart that the small ones would all look like 0
 */
function axisOf(values, mayBeLog) {
  const [lowest, highest] = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 0)];
  const smallest = values.filter((value) => value > 0).reduce((a, b) => Math.min(a, b), highest);
  if (mayBeLog && highest > 25 * smallest) {
    const top = Math.ceil(Math.log10(highest));
    const bottom = Math.max(Math.floor(Math.log10(smallest)), top - 6);
    return {
      share: (/** @type {number} */ value) => Math.max(Math.log10(value) - bottom, 0) / (top - bottom),
      levels: Array.from({ length: top - bottom + 1 }, (_, nth) => 10 ** (bottom + nth)),
    };
  }
  const [least, most] = [lowest < 0 ? -roundUp(-lowest) : 0, roundUp(highest)];
  return {
    share: (/** @type {number} */ value) => (value - least) / (most - least),
    levels: [least, (least + most) / 2, most],
  };
}

/**
 * A click on it goes back to that moment.
 * @param {number[]} times
 * @param {Curve[]} curves
 * @param {{ label: string, height?: number, legend?: boolean, filled?: boolean, mayBeLog?: boolean }} options
 */
export function chart(times, curves, { label, height = 130, legend = true, filled = false, mayBeLog = false }) {
  const isInstant = times.at(-1) === times[0];
  if (isInstant || !curves.length) {
    return nothing(
      state.subject?.record?.looking_back
        ? "Looking back…"
        : isInstant
          ? "Let some time pass to see this."
          : "Nothing in this time.",
    );
  }
  const [first, last] = [times[0], times[times.length - 1]];
  const values = curves.flatMap((curve) => curve.values).filter((value) => typeof value === "number");
  const { share, levels } = axisOf(values, mayBeLog);
  const x = (/** @type {number} */ time) => LEFT + ((WIDTH - LEFT - RIGHT) * (time - first)) / (last - first);
  const y = (/** @type {number} */ value) => TOP + (height - TOP - BOTTOM) * (1 - share(value));
  /** @param {Curve["values"]} line */
  const outline = (line) =>
    line
      .map((value, nth) =>
        typeof value !== "number"
          ? ""
          : `${typeof line[nth - 1] === "number" ? "L" : "M"}${x(times[nth]).toFixed(1)} ${y(value).toFixed(1)}h0`,
      )
      .join("");
  /** @param {Curve} curve */
  const draw = ({ name, colour, values, bold }) => [
    filled && el("path", { d: `${outline(values)}V${y(0)}H${LEFT}z`, fill: colour, opacity: 0.16 }),
    el("path.curve", { d: outline(values), stroke: colour, class: bold && "rival" }, el("title", {}, name)),
    bold &&
      el(
        "path.curve.chosen",
        { d: outline(values.map((value, nth) => (bold[nth] ? value : undefined))), stroke: colour },
        el("title", {}, name),
      ),
  ];
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    const along = (((event.clientX - left) / width) * WIDTH - LEFT) / (WIDTH - LEFT - RIGHT);
    if (along >= 0 && along <= 1) act("go_to", { time_ms: Math.round(first + along * (last - first)) });
  };
  return [
    el(
      "svg.chart",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label, onclick },
      levels
        .filter((_, nth) => height >= 100 || nth % 2 === 0)
        .map((value) => [
          el("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(value), y2: y(value) }),
          el("text", { x: LEFT - 6, y: y(value) + 3, "text-anchor": "end" }, levelLabel(value)),
        ]),
      el(
        "g",
        {},
        ticksOver(first, last, 6)
          .filter(({ time }) => x(time) < WIDTH - 16)
          .map(({ time, label }) => el("text", { x: x(time), y: height - 3, "text-anchor": "middle" }, label)),
      ),
      el("g", {}, curves.map(draw)),
    ),
    legend &&
      el(
        "ul.curves",
        {},
        curves.map(({ name, colour }) => el("li", {}, dot(colour), spaced(name))),
      ),
  ];
}
