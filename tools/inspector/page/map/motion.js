// Smooth motion: each figure glides from where it was drawn to where the latest scene has it.

import { between } from "./camera.js";

/** A figure that would have to glide farther than this many tiles is simply there. */
const GLIDE_MAX = 60;

/** @type {Map<string, { from: Point, to: Point }>} */
let glides = new Map();
let [began, lasts, heardAt] = [0, 40, 0];

/** @param {number} now */
function share(now) {
  return Math.min(Math.max((now - began) / lasts, 0), 1);
}

/** @param {Scene} scene */
export function takeScene(scene) {
  const now = performance.now();
  const next = new Map();
  for (const { name, at } of scene.actors) {
    const old = glides.get(name);
    const from = old ? between(old.from, old.to, share(now)) : at;
    next.set(name, { from: Math.hypot(from[0] - at[0], from[1] - at[1]) > GLIDE_MAX ? at : from, to: at });
  }
  // A little longer than scenes are apart, so that a late one finds the figures still moving.
  lasts = 0.7 * lasts + 0.3 * Math.min(1.3 * (now - heardAt), 160);
  [glides, began, heardAt] = [next, now, now];
}

/**
 * @param {string} name
 * @param {number} now
 */
export function placeOf(name, now) {
  const glide = glides.get(name);
  return glide && between(glide.from, glide.to, share(now));
}
