// What is marked on the map: fights, the last day's notable events, and prices.

import { drawingOfEvent } from "../icons.js";
import { state } from "../state.js";
import { DAY, moment, spaced } from "../words.js";
import { camera, toScreen } from "./camera.js";
import { circle, fill, INK, polyline, sketch, stroke, writeBoldly } from "./ink.js";

/** @typedef {import("./ink.js").Pen} Pen */

const RADIUS = 10;
/** How far below its spot a mark hangs, so that it hides nobody and no name. */
const STEM = 34;

/** @type {Map<string, Path2D>} */
const drawings = new Map();
/** Where each mark was last drawn. @type {{ mark: Mark, at: Point }[]} */
let drawn = [];

/** @param {Point} pixel */
export function markAt([x, y]) {
  return drawn.find(({ at }) => Math.hypot(at[0] - x, at[1] - y) <= RADIUS + 1)?.mark;
}

/**
 * @param {Pen} pen
 * @param {Mark} mark
 * @param {Point} at
 * @param {number} now
 */
function drawMark(pen, { what, count, time, is_misdeed, at: spot }, at, now) {
  const colour = is_misdeed ? INK.wrong : "#9fc5ee";
  if (time === null) {
    const pulse = state.scene?.clock.mode === "paused" ? 0.3 : (now % 1200) / 1200;
    circle(pen, toScreen(spot), Math.max(2 * camera.scale, 12) * (1 + pulse));
    stroke(
      pen,
      `${colour}${Math.round(255 * (1 - pulse))
        .toString(16)
        .padStart(2, "0")}`,
      2,
    );
  }
  polyline(pen, [toScreen(spot), at]);
  stroke(pen, colour, 1.2);
  circle(pen, at, RADIUS);
  fill(pen, time === null ? colour : INK.night);
  stroke(pen, colour, 1.5);
  const drawing = drawings.get(what) ?? new Path2D(drawingOfEvent(what));
  drawings.set(what, drawing);
  sketch(pen, drawing, at, 14, time === null ? INK.night : colour, 2.3);
  if (count > 1)
    writeBoldly(pen, String(count), [at[0] + RADIUS - 1, at[1] - RADIUS + 1], { size: 10, align: "center" });
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {import("./ink.js").Tags} tags
 * @param {Mark | undefined} hovered
 * @param {number} now
 */
export function drawMarks(pen, { marks, clock }, tags, hovered, now) {
  drawn = [];
  for (const mark of marks) {
    const [x, y] = toScreen(mark.at);
    /** @type {Point} */
    const at = [x, y + STEM];
    const isTaken = () => drawn.some((other) => Math.hypot(other.at[0] - at[0], other.at[1] - at[1]) < 2 * RADIUS + 3);
    for (let tries = 1; isTaken(); tries++) at[0] = x + Math.ceil(tries / 2) * (tries % 2 ? 1 : -1) * (2 * RADIUS + 4);
    drawn.push({ mark, at });
    tags.spare(at, RADIUS);
    pen.globalAlpha = 1 - (0.4 * (clock.time - (mark.time ?? clock.time))) / DAY;
    drawMark(pen, mark, at, now);
  }
  pen.globalAlpha = 1;
  const pointed = drawn.find(({ mark }) => mark.what === hovered?.what && mark.area === hovered.area);
  if (!pointed) return;
  const { what, text, time, count } = pointed.mark;
  const when = time === null ? [] : [count > 1 ? `the latest of ${count}, on ${moment(time)}` : moment(time)];
  tags.add(pen, [spaced(what), text, ...when], pointed.at, RADIUS + 4, INK.text);
}

/**
 * A ring round the event that has been jumped to.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {import("./ink.js").Tags} tags
 */
export function drawAnnal(pen, { clock }, tags) {
  const { annal } = state;
  if (!annal || clock.time > Math.max(annal.time, clock.span[0]) + DAY / 24) return;
  const [at, radius] = [toScreen(annal.at), Math.max(1.4 * camera.scale, 14)];
  circle(pen, at, radius);
  stroke(pen, INK.accent, 2, [6, 4]);
  tags.add(pen, [annal.text, moment(annal.time)], at, radius + 4, INK.accent);
}

/**
 * A settlement's price, if it has one: in red if that is much dearer than most in view. Returns the width that it takes.
 * @param {Pen} pen
 * @param {number | null} settlement
 * @param {Point} at its left end
 * @param {import("./ink.js").Tags} tags
 */
export function drawPrice(pen, settlement, [x, y], tags) {
  const prices = state.scene?.prices ?? [];
  const own = prices.find((tag) => tag.settlement === settlement);
  if (!own) return 0;
  const usual = prices.map(({ price }) => price).sort((a, b) => a - b)[Math.floor(prices.length / 2)];
  const [text, colour] = [own.price.toFixed(2), own.price > 1.5 * usual ? INK.wrong : "#e8d9b8"];
  circle(pen, [x + 4, y], 3.2);
  stroke(pen, INK.accent, 1.6);
  tags.name(pen, text, [x + 11, y + 0.5], { colour, weight: 600 });
  return 19 + pen.measureText(text).width;
}
