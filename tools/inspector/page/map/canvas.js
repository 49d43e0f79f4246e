// The canvas: its size, and painting its layers whenever there is something new to show.

import { byId } from "../dom.js";
import { on, state } from "../state.js";
import { camera, fly, isMoving, resizeTo } from "./camera.js";
import { drawFigures, drawTags } from "./figures.js";
import { drawGround } from "./ground.js";
import { INK, Tags } from "./ink.js";
import { drawAnnal, drawMarks } from "./marks.js";
import { placeOf } from "./motion.js";
import { nameDistricts } from "./outlines.js";
import { drawBeliefs, drawBrush, drawHaunts, drawRoute, drawSelection, drawSpread } from "./overlays.js";
import { pointing } from "./pointer.js";

/** How long painting goes on after the last change, for glides to end. */
const AFTERGLOW_MS = 400;

/** @param {() => void} moved is told when the view has begun to move */
export function startCanvas(moved) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  const pen = /** @type {import("./ink.js").Pen} */ (canvas.getContext("2d", { alpha: false }));
  let [stirredAt, wasMoving] = [0, false];
  /** @type {unknown[]} */
  let painted = [];
  const stir = () => (stirredAt = performance.now());
  const resize = () => {
    resizeTo([Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)]);
    [canvas.width, canvas.height] = camera.size.map((size) => Math.round(size * devicePixelRatio));
    stir();
    paint(pen, stirredAt);
  };
  resize();
  new ResizeObserver(resize).observe(canvas);
  on("changed", stir);
  on("stale", stir);
  canvas.addEventListener("pointermove", stir);

  /** @param {number} now */
  const tick = (now) => {
    requestAnimationFrame(tick);
    const followed = state.follows ? (placeOf(state.selected ?? "", now) ?? state.scene?.selected?.at) : undefined;
    fly(now, followed);
    if (isMoving() && !wasMoving) moved();
    wasMoving = isMoving();
    if (wasMoving || state.scene?.clock.mode !== "paused") stir();
    const sources = [state.scene, state.subject, state.people.table];
    if (now - stirredAt < AFTERGLOW_MS || sources.some((source, nth) => source !== painted[nth])) paint(pen, now);
    painted = sources;
  };
  requestAnimationFrame(tick);
}

/**
 * @param {import("./ink.js").Pen} pen
 * @param {number} now
 */
function paint(pen, now) {
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(pen, { fillStyle: INK.night, lineCap: "round", lineJoin: "round" });
  pen.fillRect(0, 0, ...camera.size);
  if (!state.scene) return;
  const tags = new Tags();
  drawGround(pen, state.scene, tags);
  drawHaunts(pen, state.scene);
  drawRoute(pen, state.scene);
  drawFigures(pen, state.scene, now);
  nameDistricts(pen, state.scene);
  drawSelection(pen, state.scene);
  drawMarks(pen, state.scene, tags, pointing.mark, now);
  drawAnnal(pen, state.scene, tags);
  drawBeliefs(pen, tags);
  drawSpread(pen);
  drawTags(pen, tags, pointing.figure?.name);
  drawBrush(pen);
}
