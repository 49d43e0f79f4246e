// What is drawn over the map for the selection and the tool in hand.

import { state, whoIsLit } from "../state.js";
import { brief, ownName } from "../words.js";
import { camera, isInView, toScreen } from "./camera.js";
import { drawnAs } from "./figures.js";
import { circle, fill, INK, polyline, stroke } from "./ink.js";
import { has } from "./plans.js";
import { pointing } from "./pointer.js";

/** @typedef {import("./ink.js").Pen} Pen */

/**
 * The way that the selected actor means to go.
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function drawRoute(pen, { selected }) {
  const end = selected?.route.at(-1);
  if (!selected || !end) return;
  polyline(pen, [drawnAs(state.selected)?.at ?? toScreen(selected.at), ...selected.route.map(toScreen)]);
  stroke(pen, "#0d111780", 4.5);
  stroke(pen, INK.accent, 2, [5, 5]);
  circle(pen, toScreen(end), 4);
  fill(pen, INK.accent);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function drawSelection(pen, { selected }) {
  if (!selected) return;
  const figure = drawnAs(state.selected);
  circle(pen, figure?.at ?? toScreen(selected.at), (figure?.radius ?? 4) + 6);
  stroke(pen, INK.night, 4.5);
  stroke(pen, INK.accent, 2.2);
}

/**
 * A ring where the actor takes a thing to be, and if it is wrong, a line to where that is.
 * @param {Pen} pen
 * @param {import("./ink.js").Tags} tags
 */
export function drawBeliefs(pen, tags) {
  const mind = state.tabs.actor === "Beliefs" && state.subject?.name === state.selected ? state.subject?.mind : null;
  const radius = Math.min(Math.max(camera.scale * 0.5, 4), 22);
  for (const { belief, truth, right, at, truly_at } of mind?.compared ?? []) {
    const [colour, believed, isPlace] = [right ? INK.right : INK.wrong, at ?? truly_at, belief.about === "place"];
    // What it has merely assumed since the world began is mostly out of date, and mostly does not matter.
    const isRestedOn = mind?.why.beliefs.some(({ thing, about }) => thing === belief.thing && about === belief.about);
    if (!believed || (belief.source === "assumed" && !isRestedOn)) continue;
    if (!right && isPlace && at && truly_at) {
      polyline(pen, [at, truly_at].map(toScreen));
      stroke(pen, `${INK.wrong}${belief.confidence > 0.3 ? "c0" : "50"}`, 1.4, [3, 4]);
    }
    circle(pen, toScreen(believed), radius);
    stroke(pen, colour, 1.8, right ? [] : [4, 3]);
    if (right || camera.scale < 6 || !isInView({ at: believed, size: [0, 0] })) continue;
    const lines = isPlace
      ? [`${ownName(belief.thing)}?`]
      : [brief(`${belief.about}: ${belief.value}?`), brief(`it is ${truth}`)];
    tags.add(pen, lines, toScreen(believed), radius + 3, colour);
  }
}

/**
 * A ring round each who knows the tale that is open, and a line to whoever told it.
 * @param {Pen} pen
 */
export function drawSpread(pen) {
  const knowers = state.subject?.rumours?.spread?.knowers ?? [];
  const points = new Map(knowers.flatMap(({ name, at }) => (at ? [[name, drawnAs(name)?.at ?? toScreen(at)]] : [])));
  for (const { name, source } of knowers) {
    const [at, teller] = [points.get(name), points.get(source ?? "")];
    if (!at) continue;
    if (teller) {
      polyline(pen, [teller, at]);
      stroke(pen, `${INK.accent}90`, 1.4, [3, 4]);
    }
    circle(pen, at, (drawnAs(name)?.radius ?? 2) + 3);
    stroke(pen, INK.accent, 1.6, source ? [3, 2] : []);
  }
}

/**
 * From afar, a glow on each dot that has any of those who are lit up.
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function drawHaunts(pen, { dots, settlements }) {
  const haunts = dots.length && whoIsLit() ? (state.people.table?.haunts ?? []) : [];
  pen.beginPath();
  for (const [at, count] of haunts) {
    if (!isInView({ at, size: [0, 0] }) || settlements.some(({ frame }) => has(frame, at))) continue;
    const [[x, y], radius] = [toScreen(at), Math.min(1.5 + Math.sqrt(count), Math.max(12 * camera.scale, 2))];
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
  fill(pen, `${INK.lit}c0`);
}

/**
 * The tile that a click would act on, and those of the stroke in hand.
 * @param {Pen} pen
 */
export function drawBrush(pen) {
  const { ground, stroke: painted } = pointing;
  /**
   * @param {Frame} frame
   * @param {Point} tile
   */
  const square = (frame, [x, y]) =>
    pen.rect(...toScreen([frame.at[0] + x, frame.at[1] + y]), camera.scale, camera.scale);
  if (painted) {
    pen.beginPath();
    painted.tiles.forEach((tile) => square(painted.frame, tile));
    fill(pen, state.tool === "wall" ? "#4d3e33d8" : "#e9dcbfd8");
  }
  if (state.tool !== "select" && ground?.tile) {
    pen.beginPath();
    square(ground.floor.frame, ground.tile);
    stroke(pen, INK.night, 4);
    stroke(pen, ground.isFloor || state.tool === "floor" ? INK.accent : INK.wrong, 2);
  }
}
