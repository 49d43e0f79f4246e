// The settlements' plans: fetched once each, turned into outlines, and asked what lies at a point.

import { ask } from "../server.js";

/**
 * @typedef {object} Ground one map, ready to draw
 * @property {Point} size
 * @property {Uint32Array} tiles 0 for no floor, or else which of the floor's areas, counted from 1
 * @property {Path2D} walls
 * @property {Path2D} fences
 * @property {Path2D} floor
 * @property {Map<number, { outline: Path2D, corner: Point, width: number }>} rooms
 */
/** @typedef {Plan & { grounds: Ground[] }} DrawnPlan */

const PLANS_KEPT = 600;
const FETCHED_AT_ONCE = 12;

/** @type {Map<number, DrawnPlan>} */
let plans = new Map();
/** The instances of a prefab share their maps. @type {Map<string, Ground>} */
let grounds = new Map();
let edition = "";

/** @param {number} settlement */
export function planOf(settlement) {
  return plans.get(settlement);
}

/** @param {Scene} scene */
export async function fetchPlans(scene) {
  const isStale = scene.edition !== edition || plans.size > PLANS_KEPT;
  const known = isStale ? new Map() : plans;
  if (isStale) grounds = new Map();
  const wanted = scene.settlements.filter(({ id }) => !known.has(id)).slice(0, isStale ? undefined : FETCHED_AT_ONCE);
  const fetchOne = async (/** @type {Settlement} */ { id }) => {
    const plan = await ask("plan", { settlement: id });
    known.set(id, { ...plan, grounds: plan.maps.map(groundOf) });
  };
  await Promise.all(wanted.map(fetchOne));
  [plans, edition] = [known, scene.edition];
}

/** @param {Plan["maps"][0]} map */
function groundOf({ size, runs, fences }) {
  const key = `${size} ${runs} ${fences}`;
  const known = grounds.get(key);
  if (known) return known;
  const [width, height] = size;
  const tiles = new Uint32Array(width * height);
  for (let run = 0, first = 0; run < runs.length; first += runs[run + 1], run += 2) {
    tiles.fill(runs[run], first, first + runs[run + 1]);
  }
  const isWall = wallsAmong(tiles, size);
  /** @type {Ground} */
  const ground = { size, tiles, walls: new Path2D(), fences: new Path2D(), floor: new Path2D(), rooms: new Map() };
  for (const [from, to] of fences) {
    ground.fences.moveTo(...from);
    ground.fences.lineTo(...to);
  }
  for (let y = 0; y < height; y++) {
    for (let x = 0, end = 1; x < width; x = end++) {
      const [value, wall] = [tiles[y * width + x], isWall[y * width + x]];
      while (end < width && tiles[y * width + end] === value && isWall[y * width + end] === wall) end++;
      if (wall) ground.walls.rect(x, y, end - x, 1);
      if (!value) continue;
      const room = ground.rooms.get(value) ?? { outline: new Path2D(), corner: [x, y], width: end - x };
      ground.rooms.set(value, room);
      room.outline.rect(x, y, end - x, 1);
      ground.floor.rect(x, y, end - x, 1);
    }
  }
  grounds.set(key, ground);
  return ground;
}

/**
 * What is not floor is wall, unless it can be reached from the map's edge without coming beside any floor.
 * @param {Uint32Array} tiles
 * @param {Point} size
 */
function wallsAmong(tiles, [width, height]) {
  const isWall = Uint8Array.from(tiles, (value) => Number(!value));
  const isFloor = (/** @type {number} */ x, /** @type {number} */ y) => x >= 0 && x < width && tiles[y * width + x] > 0;
  /** @type {Point[]} */
  const open = [];
  for (let x = 0; x < width; x++) open.push([x, 0], [x, height - 1]);
  for (let y = 0; y < height; y++) open.push([0, y], [width - 1, y]);
  for (let next; (next = open.pop());) {
    const [x, y] = next;
    if (x < 0 || x >= width || !isWall[y * width + x]) continue;
    if ([-1, 0, 1].some((down) => [-1, 0, 1].some((right) => isFloor(x + right, y + down)))) continue;
    isWall[y * width + x] = 0;
    open.push([x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]);
  }
  return isWall;
}

/**
 * @param {Frame} frame
 * @param {Point} point
 */
export function has({ at, size }, [x, y]) {
  return x >= at[0] && y >= at[1] && x < at[0] + size[0] && y < at[1] + size[1];
}

/**
 * The floor at a point, with the tile and its smallest area.
 * @param {Scene} scene
 * @param {Point} point
 */
export function groundAt(scene, point) {
  for (const settlement of scene.settlements.filter(({ frame }) => has(frame, point))) {
    const plan = planOf(settlement.id);
    const floor = plan?.floors.findLast(({ frame }) => has(frame, point));
    if (!plan || !floor) continue;
    const owner = floor.areas[0].name;
    if (floor.map === null) {
      const away = (/** @type {{ at: Point }} */ { at }) => Math.hypot(at[0] - point[0], at[1] - point[1]);
      const anchor = [...floor.anchors].sort((a, b) => away(a) - away(b)).at(0)?.name;
      return { floor, owner, area: owner, tile: null, anchor, isFloor: true };
    }
    /** @type {Point} */
    const tile = [Math.floor(point[0] - floor.frame.at[0]), Math.floor(point[1] - floor.frame.at[1])];
    const value = plan.grounds[floor.map].tiles[tile[1] * floor.frame.size[0] + tile[0]];
    return { floor, owner, area: floor.areas[value - 1]?.name ?? owner, tile, anchor: undefined, isFloor: value > 0 };
  }
  return null;
}

/**
 * The innermost of the areas with an outline that a point is in: a district, a settlement or a region.
 * @param {Scene} scene
 * @param {Point} point
 */
export function outlineAt({ regions, settlements }, point) {
  const districts = settlements.flatMap(({ id }) => planOf(id)?.districts ?? []);
  const all = [...regions, ...settlements, ...districts.map(({ area, frame }) => ({ name: area.name, frame }))];
  return all.findLast(({ frame }) => has(frame, point))?.name;
}
