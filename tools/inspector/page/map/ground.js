// Drawing the ground. An expanded area is lit and solid, and one that is only a point is a blueprint.

import { kindOf, state } from "../state.js";
import { counted, number, ownName } from "../words.js";
import { between, camera, isInView, toScreen } from "./camera.js";
import { circle, fill, INK, polyline, stroke, write } from "./ink.js";
import { planOf } from "./plans.js";

/** @typedef {import("./ink.js").Pen} Pen */

const ROOM_TINTS = ["#d9c39a", "#c9ae89", "#d6c9ab", "#c4b597"];
/** @type {[RegExp, string][]} */
const TINTS_BY_NAME = [
  [/garden|green|field|park|meadow|yard|orchard|pasture|plot/, "#a9bf86"],
  [/pond|river|lake|sea|water|ford/, "#93b9cb"],
  [/cellar|pit|mine|cave|shaft|gallery/, "#a89f94"],
];

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function drawGround(pen, scene) {
  for (const road of scene.roads) {
    polyline(pen, road.map(toScreen));
    stroke(pen, INK.border, Math.min(Math.max(camera.scale * 2.2, 1.5), 14));
    if (camera.scale > 1) stroke(pen, INK.road, 1.5, [6, 7]);
  }
  scene.dots.forEach((dot) => drawDot(pen, dot));
  scene.settlements.forEach((settlement) => drawSettlement(pen, settlement));
}

/**
 * @param {Pen} pen
 * @param {Dot} dot
 */
function drawDot(pen, dot) {
  const [at, radius] = [toScreen(dot.at), Math.max(dot.size * camera.scale * 0.42, 2)];
  circle(pen, at, radius);
  fill(pen, dot.expanded ? INK.floor : dot.dormant ? INK.night : "#1d2c3e");
  stroke(pen, dot.name && dot.name === state.selected ? INK.accent : dot.dormant ? INK.border : "#46628a", 1.2);
  const colour = dot.expanded ? INK.thing : dot.dormant ? INK.road : "#9db4d0";
  const people = dot.people >= 1000 ? `${number(Math.round(dot.people / 100) / 10)}k` : String(dot.people);
  if (radius >= 13) write(pen, people, at, { colour, align: "center", size: 10 });
  if (radius >= 22 && dot.name)
    write(pen, ownName(dot.name), [at[0], at[1] + radius + 9], { colour: INK.faint, align: "center" });
}

/**
 * @param {Pen} pen
 * @param {Settlement} settlement
 */
function drawSettlement(pen, { id, name, frame, people, dormant, expanded }) {
  const [plan, { scale }, lit] = [planOf(id), camera, new Set(expanded)];
  const [left, top] = toScreen([frame.at[0] - 3, frame.at[1] - 3]);
  pen.beginPath();
  pen.roundRect(left, top, (frame.size[0] + 6) * scale, (frame.size[1] + 6) * scale, Math.min(3 * scale, 22));
  fill(pen, INK.land);
  stroke(pen, name === state.selected ? INK.accent : INK.border, 1, dormant ? [4, 5] : []);
  const title = state.world.counts.settlements === 1 ? state.world.name : ownName(name);
  write(pen, title, [left + 4, top - 10], { size: 13, weight: 650 });
  const note = counted(people, "actor") + (dormant ? " · dormant" : "");
  const start = left + 12 + pen.measureText(title).width;
  if ((frame.size[0] + 6) * scale > 170) write(pen, note, [start, top - 9.5], { colour: INK.faint });
  if (!plan) return;
  pen.globalAlpha = dormant ? 0.45 : 1;
  pen.beginPath();
  for (const [from, to] of plan.links) {
    const [start, end] = [toScreen(from), toScreen(to)];
    const middle = between(start, end, 0.5)[1];
    pen.moveTo(...start);
    pen.bezierCurveTo(start[0], middle, end[0], middle, ...end);
  }
  stroke(pen, scale > 6 ? INK.road : "#26344695", Math.min(Math.max(scale * 0.12, 1), 2.5), scale > 6 ? [2, 5] : []);
  for (const floor of plan.floors.filter((floor) => isInView(floor.frame))) {
    if (floor.map === null) drawUntiled(pen, floor, lit);
    else drawMap(pen, floor, plan.grounds[floor.map], lit);
    const [x, y] = toScreen(floor.frame.at);
    const label = floor.areas[0].name;
    if (scale >= 4.2 && (label !== name || plan.floors.length > 1)) {
      const colour = label === state.selected ? INK.accent : lit.has(floor.areas[0].index) ? "#e8d9b8" : INK.faint;
      write(pen, ownName(label), [x, y - 8], { colour, size: scale > 12 ? 12 : 10 });
    }
  }
  if (scale >= 9) drawPathEnds(pen, plan);
  pen.globalAlpha = 1;
}

/**
 * @param {Pen} pen
 * @param {Plan} plan
 */
function drawPathEnds(pen, plan) {
  for (const end of [...plan.links.flat(), ...plan.signposts.map(({ at }) => at)]) {
    if (!isInView({ at: end, size: [0, 0] })) continue;
    circle(pen, toScreen(end), camera.scale * 0.17);
    stroke(pen, "#7d7462", 1.3);
  }
  for (const { at, to } of plan.signposts) {
    const [x, y] = toScreen(at);
    write(pen, `to ${ownName(to)}`, [x, y - camera.scale * 1.5 - 8], { colour: INK.faint, size: 10, align: "center" });
  }
}

/**
 * @param {PlanArea} area
 * @param {number} nth
 */
function tintOf(area, nth) {
  const words = `${ownName(area.name)} ${kindOf(area.kind).name}`;
  return (
    TINTS_BY_NAME.find(([pattern]) => pattern.test(words))?.[1] ??
    (nth ? ROOM_TINTS[nth % ROOM_TINTS.length] : INK.floor)
  );
}

/**
 * @param {Pen} pen
 * @param {PlanFloor} floor
 * @param {import("./plans.js").Ground} ground
 * @param {Set<number>} lit
 */
function drawMap(pen, floor, ground, lit) {
  const [{ scale }, corner] = [camera, toScreen(floor.frame.at)];
  pen.save();
  pen.translate(...corner);
  pen.scale(scale, scale);
  pen.fillStyle = pen.strokeStyle = lit.has(floor.areas[0].index) ? INK.wall : INK.pointWall;
  pen.fill(ground.walls);
  for (const [value, { outline }] of ground.rooms) {
    const area = floor.areas[value - 1];
    pen.fillStyle = lit.has(area.index) ? tintOf(area, value - 1) : value > 1 ? INK.pointRoom : INK.pointFloor;
    pen.fill(outline);
    if (state.selected === area.name) {
      pen.fillStyle = `${INK.accent}38`;
      pen.fill(outline);
    }
  }
  [pen.lineWidth, pen.lineCap] = [Math.max(0.18, 1 / scale), "square"];
  pen.setLineDash([]);
  pen.stroke(ground.fences);
  if (scale >= 11 && lit.has(floor.areas[0].index)) {
    pen.clip(ground.floor);
    pen.beginPath();
    for (let x = 1; x < ground.size[0]; x++) pen.rect(x, 0, 1 / scale, ground.size[1]);
    for (let y = 1; y < ground.size[1]; y++) pen.rect(0, y, ground.size[0], 1 / scale);
    fill(pen, "#00000012");
  }
  pen.restore();
  for (const [value, room] of scale >= 14 ? ground.rooms : []) {
    const { name, index } = floor.areas[value - 1];
    if (value === 1 || ownName(name).length * 6 > room.width * scale) continue;
    // On the wall above it, where nothing stands.
    /** @type {Point} */
    const at = [corner[0] + room.corner[0] * scale + 2, corner[1] + room.corner[1] * scale - 7];
    const isOnWall = !ground.tiles[(room.corner[1] - 1) * ground.size[0] + room.corner[0]];
    write(pen, ownName(name), at, { size: 10, colour: !lit.has(index) ? INK.faint : isOnWall ? "#cdbb98" : INK.thing });
  }
}

/**
 * A place without tiles is a disc, and one with anchors a slab with those on it.
 * @param {Pen} pen
 * @param {PlanFloor} floor
 * @param {Set<number>} lit
 */
function drawUntiled(pen, { frame, areas, anchors }, lit) {
  const [[left, top], isLit] = [toScreen(frame.at), lit.has(areas[0].index)];
  const [width, height] = frame.size.map((size) => size * camera.scale);
  pen.beginPath();
  pen.roundRect(left, top, width, height, anchors.length ? camera.scale : width / 2);
  fill(pen, isLit ? tintOf(areas[0], 0) : INK.pointFloor);
  stroke(
    pen,
    areas[0].name === state.selected ? INK.accent : isLit ? INK.wall : INK.pointWall,
    Math.max(camera.scale * 0.25, 1),
  );
  for (const anchor of camera.scale >= 6 ? anchors : []) {
    const at = toScreen(anchor.at);
    circle(pen, at, camera.scale * 0.55);
    stroke(pen, isLit ? "#7d7462" : INK.pointWall, 1, [2, 3]);
    write(pen, anchor.name, [at[0], at[1] + camera.scale * 0.55 + 8], {
      size: 10,
      align: "center",
      colour: isLit ? INK.thing : INK.faint,
    });
  }
}
