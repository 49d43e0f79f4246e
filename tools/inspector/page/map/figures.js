// Drawing actors and things. An actor in full detail is solid, and an atomic one is a ring where its plan has it.

import { colourOf, colourOfKind } from "../colours.js";
import { drawingOf } from "../icons.js";
import { kindOf, state, whoIsLit } from "../state.js";
import { calling, ownName, spaced, whole } from "../words.js";
import { camera, toScreen } from "./camera.js";
import { circle, fill, INK, sketch, stroke, write } from "./ink.js";
import { placeOf } from "./motion.js";
import { drawParty, partiesOf } from "./parties.js";

/** @typedef {import("./ink.js").Pen} Pen */
/** @typedef {{ figure: Figure, at: Point, radius: number }} Drawn */

const TAGS_MAX = 60;
/** The pixels to a tile from which each actor is tagged with what it does, and with its name and load too. */
const TAG_SCALE = 15;
const WHOLE_TAG_SCALE = 46;
/** With more parties than this in view, they have no tags. */
const PARTIES_TAGGED_MAX = 24;

/** Where each figure was last drawn, actors first, for the pointer to find. @type {Drawn[]} */
let drawn = [];
/** @type {Drawn[][]} */
let parties = [];

/** @param {Point} pixel */
export function figureAt([x, y]) {
  const away = (/** @type {Drawn} */ { at, figure }) =>
    Math.hypot(at[0] - x, at[1] - y) + (kindOf(figure.kind).actor ? 0 : 4);
  const near = drawn.filter(({ at, radius }) => Math.hypot(at[0] - x, at[1] - y) <= Math.max(radius + 2, 6));
  return near.sort((a, b) => away(a) - away(b)).at(0)?.figure;
}

/** @param {string | null} name */
export function drawnAs(name) {
  return drawn.find(({ figure }) => figure.name === name);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number} now
 */
export function drawFigures(pen, scene, now) {
  const things = scene.things.map((figure) => ({ figure, at: toScreen(figure.at), radius: camera.scale * 0.45 }));
  const actors = standApart(scene.actors, now);
  const isInParty = (/** @type {Drawn} */ { figure }) => figure.toward && camera.scale < TAG_SCALE;
  const [others, dims] = [actors.filter((actor) => !isInParty(actor)), Boolean(whoIsLit())];
  parties = partiesOf(actors.filter(isInParty));
  things.forEach((thing) => drawThing(pen, thing));
  for (const isLit of [false, true]) {
    const isOwn = (/** @type {Drawn} */ { figure }) => Boolean(figure.lit) === isLit;
    pen.globalAlpha = dims && !isLit ? 0.3 : 1;
    if (isLit) drawHalos(pen, actors.filter(isOwn));
    drawActors(pen, others.filter(isOwn));
    parties
      .filter((party) => party.some(({ figure }) => figure.lit) === isLit)
      .forEach((party) => drawParty(pen, party));
  }
  drawn = [...actors, ...things];
}

/**
 * Discs of one colour are filled at once, since a town has thousands.
 * @param {Pen} pen
 * @param {Drawn[]} discs
 * @param {number} margin
 * @param {string} colour
 */
function fillDiscs(pen, discs, margin, colour) {
  pen.beginPath();
  for (const { at, radius } of discs) {
    if (radius + margin < 2) {
      pen.rect(at[0] - radius, at[1] - radius, 2 * radius, 2 * radius);
    } else {
      pen.moveTo(at[0] + radius + margin, at[1]);
      pen.arc(...at, radius + margin, 0, 2 * Math.PI);
    }
  }
  fill(pen, colour);
}

/**
 * @param {Pen} pen
 * @param {Drawn[]} actors
 */
function drawHalos(pen, actors) {
  fillDiscs(pen, actors, 6, `${INK.lit}40`);
  fillDiscs(pen, actors, 2.5, INK.lit);
}

/**
 * @param {Pen} pen
 * @param {Drawn[]} actors
 */
function drawActors(pen, actors) {
  /** @type {Drawn[][]} */
  const specks = [];
  for (const actor of actors) {
    if (actor.radius < 3.5) (specks[actor.figure.kind] ??= []).push(actor);
    else drawActor(pen, actor);
  }
  specks.forEach((own, kind) => fillDiscs(pen, own, 0, colourOfKind(kindOf(kind))));
}

/**
 * Walkers do not block each other, so those who stand on one tile are drawn in a ring on it.
 * @param {Figure[]} actors
 * @param {number} now
 */
function standApart(actors, now) {
  const radius = Math.min(Math.max(camera.scale * 0.37, Math.min(camera.scale * 1.5, 2.2), 1), 20);
  /** @type {Map<number, Drawn[]>} */
  const groups = new Map();
  const all = actors.map((figure) => {
    const [actor, key] = [
      { figure, at: toScreen(placeOf(figure.name, now) ?? figure.at), radius },
      figure.at[0] * 1e7 + figure.at[1],
    ];
    if (!groups.get(key)?.push(actor)) groups.set(key, [actor]);
    return actor;
  });
  for (const group of groups.values()) {
    for (const [nth, actor] of group.length > 1 ? group.entries() : []) {
      const [angle, out] = [(2 * Math.PI * nth) / group.length, radius * Math.min(0.5 + group.length * 0.17, 2)];
      actor.at = [actor.at[0] + out * Math.cos(angle), actor.at[1] + out * Math.sin(angle)];
      actor.radius *= 0.85;
    }
  }
  return all;
}

/**
 * @param {Pen} pen
 * @param {Kind} kind
 * @param {Point} at
 * @param {number} size
 * @param {string} colour
 */
function drawKind(pen, kind, [x, y], size, colour) {
  const drawing = drawingOf(kind);
  if (!drawing || size < 9) {
    pen.beginPath();
    pen.roundRect(x - size * 0.36, y - size * 0.36, size * 0.72, size * 0.72, size * 0.16);
    stroke(pen, colour, size < 9 ? 1 : size / 14);
    if (size >= 14)
      write(pen, [...kind.name][0] ?? "", [x, y + 0.5], { colour, size: size * 0.48, weight: 650, align: "center" });
    return;
  }
  sketch(pen, drawing, [x, y], size, colour);
}

/**
 * @param {Pen} pen
 * @param {Drawn} thing
 */
function drawThing(pen, { figure, at }) {
  const [size, isShut] = [camera.scale * 0.86, figure.open === false];
  if (isShut) {
    pen.fillStyle = figure.detailed ? "#8a5a36" : "#283a50";
    pen.fillRect(at[0] - camera.scale / 2, at[1] - camera.scale / 2, camera.scale, camera.scale);
  }
  const colour = !figure.detailed ? "#4c6482" : isShut ? "#f1dfc0" : figure.open ? "#4a3a2c70" : INK.thing;
  drawKind(pen, kindOf(figure.kind), at, size, colour);
  figure.goods?.slice(0, 3).forEach(([good], nth) => {
    circle(pen, [at[0] + size * (0.45 - nth * 0.24), at[1] + size * 0.45], Math.max(size * 0.12, 2));
    fill(pen, colourOf("good", good));
    stroke(pen, INK.night, 1);
  });
}

/**
 * @param {Pen} pen
 * @param {Drawn} actor
 */
function drawActor(pen, { figure, at, radius }) {
  const kind = kindOf(figure.kind);
  const colour = colourOfKind(kind);
  circle(pen, at, radius);
  fill(pen, figure.detailed ? colour : INK.night);
  stroke(pen, figure.detailed ? "#1a1410" : colour, figure.detailed ? 1.5 : Math.max(radius / 4.5, 1.3));
  if (radius < 6.5) return;
  const initial = [...(kind.player ? "P" : figure.given || ownName(figure.name))][0].toUpperCase();
  write(pen, initial, [at[0], at[1] + 0.5], {
    colour: figure.detailed ? "#1a1410" : colour,
    size: radius * 1.1,
    weight: 700,
    align: "center",
  });
  if (figure.action) {
    pen.beginPath();
    pen.arc(at[0], at[1], radius + 2.8, -Math.PI / 2, (2 * figure.action[1] - 0.5) * Math.PI);
    stroke(pen, figure.detailed ? "#fff" : `${INK.text}90`, 2);
  }
  figure.holds?.slice(0, 2).forEach((held, nth) => {
    /** @type {Point} */
    const hand = [at[0] + radius * (nth ? -1 : 1), at[1] + radius * 0.8];
    circle(pen, hand, radius * 0.62);
    fill(pen, "#f6efe0");
    drawKind(pen, kindOf(held), hand, radius * 1.05, INK.thing);
  });
}

/** @param {Figure} figure */
function load(figure) {
  const goods = (figure.goods ?? []).map(([good, amount]) => `${whole(amount)} ${spaced(good)}`);
  return [...(figure.holds ?? []).map((held) => spaced(kindOf(held).name)), ...goods].join(", ");
}

/**
 * Says who each actor is, what it does and what it carries, as far as there is room.
 * @param {Pen} pen
 * @param {import("./ink.js").Tags} tags
 * @param {string | undefined} hovered
 */
export function drawTags(pen, tags, hovered) {
  const lookedAt = state.selected ?? state.scene?.settlements[0]?.name ?? null;
  const isWanted = (/** @type {Drawn} */ { figure }) => figure.name === state.selected || figure.name === hovered;
  const actors =
    camera.scale < TAG_SCALE ? [] : drawn.filter(({ figure }) => kindOf(figure.kind).actor).slice(0, 4 * TAGS_MAX);
  const tag = (/** @type {Drawn} */ figureDrawn) => {
    const { figure, at, radius } = figureDrawn;
    const doing = figure.action?.[0] ?? figure.activity;
    const isWhole = isWanted(figureDrawn) || camera.scale >= WHOLE_TAG_SCALE;
    const [called, whence] = calling(figure, figure.name === state.selected ? figure.name : lookedAt);
    const name = whence ? `${called} (${whence})` : called;
    const lines = isWhole ? [name, spaced(doing ?? ""), load(figure)] : [spaced(doing ?? "")];
    const colour = figure.name === state.selected ? INK.accent : isWhole ? INK.text : undefined;
    tags.add(pen, lines.filter(Boolean), at, radius + (isWhole ? 7 : 3), colour);
  };
  drawn.filter(isWanted).forEach(tag);
  [...actors, ...parties.map(([leader]) => leader)].forEach(({ at, radius }) => tags.spare(at, radius));
  for (const [{ figure, at, radius }] of parties.length <= PARTIES_TAGGED_MAX ? parties : []) {
    tags.add(pen, [spaced(kindOf(figure.kind).name)], at, radius + 4);
  }
  actors
    .filter((actor) => !isWanted(actor))
    .slice(0, TAGS_MAX)
    .forEach(tag);
}
