// Drawing the ground. An expanded area is lit and solid, and one that is only a point is a blueprint.

import { kindOf, state } from "../state.js";
import { counted, number, ownName } from "../words.js";
import { between, camera, isInView, toScreen } from "./camera.js";
import { circle, fill, INK, polyline, setFont, stroke, write } from "./ink.js";
import { drawPrice } from "./marks.js";
import { drawDistricts, drawRegions, drawRoads, FLOOR_NAMES_SCALE, outline } from "./outlines.js";
import { has, planOf } from "./plans.js";

/** @typedef {import("./ink.js").Pen} Pen */
/** @typedef {import("./ink.js").Tags} Tags */

const LINKS_FROM_AFAR_MAX = 100;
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
 * @param {Tags} tags
 */
export function drawGround(pen, scene, tags) {
  drawRegions(pen, scene);
  drawRoads(pen, scene.roads, Math.min(Math.max(camera.scale * 2, 1.5), 14));
  scene.dots.forEach((dot) => drawDot(pen, dot, tags));
  scene.settlements.forEach((settlement) => drawSettlement(pen, settlement, tags));
}

/**
 * @param {Pen} pen
 * @param {Dot} dot
 * @param {Tags} tags
 */
function drawDot(pen, dot, tags) {
  const [at, radius] = [toScreen(dot.at), Math.max(dot.size * camera.scale * 0.42, 2)];
  circle(pen, at, radius);
  fill(pen, dot.expanded ? INK.floor : dot.dormant ? INK.night : "#1d2c3e");
  stroke(pen, dot.name && dot.name === state.selected ? INK.accent : dot.dormant ? INK.border : "#46628a", 1.2);
  const colour = dot.expanded ? INK.thing : dot.dormant ? INK.road : "#9db4d0";
  const people = dot.people >= 1000 ? `${number(Math.round(dot.people / 100) / 10)}k` : String(dot.people);
  drawPrice(pen, dot.id, [at[0] + radius + 3, at[1]], tags);
  if (radius >= 13) write(pen, people, at, { colour, align: "center", size: 10 });
  if (radius >= 22 && dot.name)
    write(pen, ownName(dot.name), [at[0], at[1] + radius + 9], { colour: INK.faint, align: "center" });
}

/**
 * @param {Pen} pen
 * @param {Settlement} settlement
 * @param {Tags} tags
 */
function drawSettlement(pen, { id, name, frame, people, dormant, expanded }, tags) {
  const [plan, { scale }, lit] = [planOf(id), camera, new Set(expanded)];
  if (plan?.course) return drawCourse(pen, plan.course, name, lit.size > 0, tags);
  /** @type {Frame} */
  const land = { at: [frame.at[0] - 3, frame.at[1] - 3], size: [frame.size[0] + 6, frame.size[1] + 6] };
  const [[left, top], width, isSelected] = [toScreen(land.at), land.size[0] * scale, name === state.selected];
  outline(pen, land, 3);
  fill(pen, INK.land);
  stroke(pen, isSelected ? INK.accent : INK.border, isSelected ? 2 : 1, dormant ? [4, 5] : []);
  const title = state.world.counts.settlements === 1 ? state.world.name : ownName(name);
  const [y, size] = [top - 10, width < 110 ? 11 : 13];
  setFont(pen, size, 650);
  const length = pen.measureText(title).width;
  const start = length + 8 > width ? left + (width - length) / 2 : left + 4;
  tags.name(pen, title, [start, y], { size, colour: isSelected ? INK.accent : INK.text });
  const after = start + length + 8 + drawPrice(pen, id, [start + length + 8, y], tags);
  const note = counted(people, "actor") + (dormant ? " · dormant" : "");
  if (people && after + 6 * note.length < left + width) write(pen, note, [after, y + 0.5], { colour: INK.faint });
  if (scale < FLOOR_NAMES_SCALE * 2 && state.world.counts.settlements > 1)
    tags.keepOff([left, top, width, land.size[1] * scale]);
  if (!plan) return;
  pen.globalAlpha = dormant ? 0.45 : 1;
  drawDistricts(pen, plan);
  drawLinks(pen, plan);
  const floors = plan.floors.filter((floor) => isInView(floor.frame));
  for (const floor of floors) {
    if (floor.map === null) drawUntiled(pen, floor, lit);
    else drawMap(pen, floor, plan.grounds[floor.map], lit, tags);
  }
  for (const floor of floors.filter(({ areas }) => areas[0].name !== name)) nameFloor(pen, floor, lit);
  if (scale >= 9) drawPathEnds(pen, plan);
  pen.globalAlpha = 1;
}

/**
 * A road that is walked, and on which people can meet.
 * @param {Pen} pen
 * @param {[Point, Point]} course
 * @param {string} name
 * @param {boolean} isLit
 * @param {Tags} tags
 */
function drawCourse(pen, course, name, isLit, tags) {
  const [[from, to], width, isSelected] = [
    course.map(toScreen),
    Math.max(3 * camera.scale, 5),
    name === state.selected,
  ];
  polyline(pen, [from, to]);
  stroke(pen, isSelected ? INK.accent : isLit ? INK.wall : INK.ruts, width + 2);
  stroke(pen, isLit ? INK.floor : INK.highway, width);
  const [x, y] = between(from, to, 0.5);
  tags.name(pen, ownName(name), [x, y - width / 2 - 14], {
    align: "center",
    colour: isSelected ? INK.accent : INK.text,
  });
}

/**
 * Its name, as far as that has room, and a frame if it is selected.
 * @param {Pen} pen
 * @param {PlanFloor} floor
 * @param {Set<number>} lit
 */
function nameFloor(pen, { frame, areas: [{ name, index }], map }, lit) {
  const [{ scale }, label, isSelected] = [camera, ownName(name), name === state.selected];
  if (isSelected && map !== null) {
    outline(pen, { at: [frame.at[0] - 0.2, frame.at[1] - 0.2], size: [frame.size[0] + 0.4, frame.size[1] + 0.4] }, 0.3);
    stroke(pen, INK.accent, 2);
  }
  if (!isSelected && scale < FLOOR_NAMES_SCALE) return;
  const [[x, y], colour] = [toScreen(frame.at), isSelected ? INK.accent : lit.has(index) ? "#e8d9b8" : INK.faint];
  const size = scale > 12 ? 12 : 10;
  setFont(pen, size);
  const share = isSelected ? 1 : ((frame.size[0] + 3) * scale) / pen.measureText(label).width;
  const text = share >= 1 ? label : `${[...label].slice(0, Math.floor(share * label.length) - 1).join("")}…`;
  write(pen, text, [x, y - (scale > 6 ? 9 : 6)], { colour, size });
}

/**
 * In a town, paths are drawn only from near. Those between districts are drawn only for what is selected.
 * @param {Pen} pen
 * @param {Plan} plan
 */
function drawLinks(pen, { links, long_links, districts, floors }) {
  const { scale } = camera;
  /** @param {[Point, Point][]} own */
  const trace = (own) => {
    pen.beginPath();
    for (const [start, end] of own.map((ends) => ends.map(toScreen))) {
      if ([0, 1].some((n) => Math.max(start[n], end[n]) < 0 || Math.min(start[n], end[n]) > camera.size[n])) continue;
      const middle = between(start, end, 0.5)[1];
      pen.moveTo(...start);
      pen.bezierCurveTo(start[0], middle, end[0], middle, ...end);
    }
  };
  const isTown = links.length > LINKS_FROM_AFAR_MAX;
  trace(isTown && scale <= 6 ? [] : links);
  stroke(pen, scale > 6 ? INK.road : "#26344695", Math.min(Math.max(scale * 0.12, 1), 2.5), scale > 6 ? [2, 5] : []);
  const frame =
    districts.find(({ area }) => area.name === state.selected)?.frame ??
    floors.find(({ areas }) => areas[0].name === state.selected)?.frame;
  if (!frame) return;
  trace([...links, ...long_links].filter(([from, to]) => has(frame, from) !== has(frame, to)));
  stroke(pen, `${INK.accent}70`, 1.4, [3, 4]);
}

/**
 * @param {Pen} pen
 * @param {Plan} plan
 */
function drawPathEnds(pen, plan) {
  for (const end of [...plan.links.flat(), ...plan.long_links.flat(), ...plan.signposts.map(({ at }) => at)]) {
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
 * @param {Tags} tags
 */
function drawMap(pen, floor, ground, lit, tags) {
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
    if (state.selected === area.name && value > 1) {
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
    tags.keepOff([at[0], at[1] - 6, pen.measureText(ownName(name)).width, 12]);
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
