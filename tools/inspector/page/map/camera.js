// What part of the plane is in view. The plane is measured in tiles.

const SCALE_MAX = 96;
const FIT_SCALE_MAX = 44;
const FLIGHT_MS = 450;

export const camera = {
  /** @type {Point} */
  centre: [0, 0],
  /** Pixels to a tile. */
  scale: 1,
  /** In pixels. @type {Point} */
  size: [1, 1],
  scaleMin: 0.5,
};

/** @type {{ from: Point, to: Point, scales: Point, began: number } | null} */
let flight = null;
let movedAt = 0;
/** What the view has been fitted to, until it is moved. @type {Frame | null} */
let fitted = null;

export function isMoving() {
  return performance.now() - movedAt < 300;
}

/**
 * @param {Point} point
 * @returns {Point}
 */
export function toScreen([x, y]) {
  return [
    (x - camera.centre[0]) * camera.scale + camera.size[0] / 2,
    (y - camera.centre[1]) * camera.scale + camera.size[1] / 2,
  ];
}

/**
 * @param {Point} pixel
 * @returns {Point}
 */
export function toPlane([x, y]) {
  return [
    (x - camera.size[0] / 2) / camera.scale + camera.centre[0],
    (y - camera.size[1] / 2) / camera.scale + camera.centre[1],
  ];
}

/** @param {Frame} frame */
export function isInView({ at, size }) {
  const [left, top] = toScreen(at);
  return (
    left < camera.size[0] + 20 &&
    top < camera.size[1] + 20 &&
    left + size[0] * camera.scale > -20 &&
    top + size[1] * camera.scale > -20
  );
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} along
 * @returns {Point}
 */
export function between(from, to, along) {
  return [from[0] + (to[0] - from[0]) * along, from[1] + (to[1] - from[1]) * along];
}

/** @param {number} scale */
function allowed(scale) {
  return Math.min(Math.max(scale, camera.scaleMin), SCALE_MAX);
}

/**
 * @param {Point} centre
 * @param {number} scale
 */
export function jumpTo(centre, scale = camera.scale) {
  Object.assign(camera, { centre, scale: allowed(scale) });
  [flight, fitted, movedAt] = [null, null, performance.now()];
}

/**
 * Zooms, and keeps what is at a pixel there.
 * @param {Point} pixel
 * @param {number} factor
 */
export function zoomAt(pixel, factor) {
  const scale = allowed(camera.scale * factor);
  jumpTo(between(toPlane(pixel), camera.centre, camera.scale / scale), scale);
}

/**
 * @param {Point} to
 * @param {number} scale
 */
export function flyTo(to, scale) {
  fitted = null;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) jumpTo(to, scale);
  else flight = { from: camera.centre, to, scales: [camera.scale, allowed(scale)], began: performance.now() };
}

/**
 * @param {Frame} frame
 * @param {boolean} atOnce
 */
export function flyToFit({ at, size }, atOnce = false) {
  const scale = Math.min((camera.size[0] - 110) / (size[0] + 6), (camera.size[1] - 130) / (size[1] + 6), FIT_SCALE_MAX);
  camera.scaleMin = Math.max(Math.min(camera.scaleMin, scale / 3), 1e-5);
  (atOnce ? jumpTo : flyTo)([at[0] + size[0] / 2, at[1] + size[1] / 2], scale);
  fitted = { at, size };
}

/**
 * What was shown whole stays so, as when the table of people opens.
 * @param {Point} size
 */
export function resizeTo(size) {
  camera.size = size;
  if (fitted && Math.min(...size) > 200) flyToFit(fitted, true);
}

/**
 * Moves a flight on.
 * @param {number} now
 * @param {Point | undefined} followed what to end up over, in place of where the flight was bound
 */
export function fly(now, followed) {
  if (followed) fitted = null;
  if (!flight) {
    if (followed) camera.centre = between(camera.centre, followed, 0.35);
    return;
  }
  const share = Math.min(Math.max((now - flight.began) / FLIGHT_MS, 0), 1);
  const eased = share * share * (3 - 2 * share);
  const [first, last] = flight.scales;
  camera.scale = first * (last / first) ** eased;
  // The width in view sets the pace, so that the end stays in sight however far the zoom goes.
  const along = Math.abs(last / first - 1) < 0.01 ? eased : (1 / camera.scale - 1 / first) / (1 / last - 1 / first);
  camera.centre = between(flight.from, followed ?? flight.to, along);
  movedAt = now;
  if (share === 1) flight = null;
}
