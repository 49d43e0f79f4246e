// The areas that hold others: regions and districts. Each has an outline, and a name that suits the zoom.

import { state } from "../state.js";
import { DAY, HOUR, ownName, spaced } from "../words.js";
import { camera, isInView, toScreen } from "./camera.js";
import { fill, INK, stroke, write, writeBoldly } from "./ink.js";
import { has, planOf } from "./plans.js";

/** @typedef {import("./ink.js").Pen} Pen */

/** Below so many pixels to a tile a district's floors have no names, and its own is written across it. */
export const FLOOR_NAMES_SCALE = 3;

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {number} radius in tiles
 */
export function outline(pen, { at, size }, radius) {
  pen.beginPath();
  pen.roundRect(...toScreen(at), size[0] * camera.scale, size[1] * camera.scale, Math.min(radius * camera.scale, 22));
}

/**
 * @param {Pen} pen
 * @param {Point[][]} roads
 * @param {number} width
 */
export function drawRoads(pen, roads, width) {
  pen.beginPath();
  for (const [from, to] of roads) {
    pen.moveTo(...toScreen(from));
    pen.lineTo(...toScreen(to));
  }
  stroke(pen, INK.highway, width);
  if (width > 2) stroke(pen, INK.ruts, 1.2, [5, 7]);
}

/**
 * The open country between settlements, which is green by day and dark by night.
 * @param {number} time
 */
function countryAt(time) {
  const sun = -Math.cos((2 * Math.PI * (time + state.world.start - HOUR)) / DAY);
  const light = Math.min(Math.max(0.6 + 1.5 * sun, 0), 1);
  return `rgb(${[15, 22, 30].map((dark, nth) => dark + light * [8, 15, 1][nth]).join(" ")})`;
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function drawRegions(pen, { regions, clock }) {
  for (const region of regions) {
    const isSelected = region.name === state.selected;
    outline(pen, region.frame, 10);
    fill(pen, countryAt(clock.time));
    stroke(pen, isSelected ? INK.accent : "#24332f", isSelected ? 2 : 1);
    const [[x, y], name] = [toScreen(region.frame.at), ownName(region.name)];
    write(pen, name, [x + 6, y - 12], { size: 14, weight: 650, colour: isSelected ? INK.accent : "#9db4d0" });
    const notes = region.state.map(([prop, text]) => `${spaced(prop)}: ${text}`).join(" · ");
    write(pen, notes, [x + 16 + pen.measureText(name).width, y - 11.5], { colour: INK.faint, size: 12 });
  }
}

/** @type {WeakMap<Plan, Point[][]>} */
const ways = new WeakMap();

/**
 * One line from middle to middle for each two districts that paths join.
 * @param {Plan} plan
 */
function waysBetween(plan) {
  /** @type {(end: Point) => Point} */
  const middle = (end) => {
    const { at, size } = plan.districts.find(({ frame }) => has(frame, end))?.frame ?? { at: end, size: [0, 0] };
    return [at[0] + size[0] / 2, at[1] + size[1] / 2];
  };
  const lines = () => plan.long_links.map((ends) => ends.map(middle).sort());
  const own = ways.get(plan) ?? [...new Map(lines().map((line) => [String(line), line])).values()];
  ways.set(plan, own);
  return own;
}

/**
 * @param {Pen} pen
 * @param {Plan} plan
 */
export function drawDistricts(pen, plan) {
  const { districts } = plan;
  drawRoads(pen, waysBetween(plan), Math.min(Math.max(camera.scale * 2, 3), 10));
  for (const { area, frame } of districts.filter(({ frame }) => isInView(frame))) {
    const isSelected = area.name === state.selected;
    outline(pen, frame, 2.5);
    fill(pen, isSelected ? "#22241f" : "#171f29");
    stroke(pen, isSelected ? INK.accent : "#2d3e53", isSelected ? 2 : 1);
  }
}

/**
 * From afar the name of each outermost district lies across it. Nearer, every name keeps to its corner, or as near to
 * that as is in view.
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function nameDistricts(pen, { settlements }) {
  for (const { districts } of settlements.flatMap(({ id }) => planOf(id) ?? [])) {
    /** @type {Frame[]} */
    const around = [];
    for (const { area, frame } of districts.filter(({ frame }) => isInView(frame))) {
      const [[x, y], [width, height]] = [toScreen(frame.at), frame.size.map((size) => size * camera.scale)];
      const depth = around.filter((outer) => has(outer, frame.at)).length;
      const [name, colour] = [ownName(area.name), area.name === state.selected ? INK.accent : "#c5d4e6"];
      around.push(frame);
      if (camera.scale >= FLOOR_NAMES_SCALE) {
        const at = [
          Math.min(Math.max(x, 6), x + width - 8 * name.length),
          Math.min(Math.max(y, 64 + 18 * depth), y + height),
        ];
        writeBoldly(pen, name, [at[0] + 10, at[1]], { size: depth ? 11 : 13, colour });
      } else if (depth === 0 && width >= 6.5 * name.length && Math.min(...frame.size) >= 30) {
        const size = Math.min(Math.max(width / 11, 11), 20);
        writeBoldly(pen, name, [x + width / 2, y], { size, colour, align: "center" });
      }
    }
  }
}
