// Those who go along a road together, drawn as one party while they are too small to tell apart.

import { colourOfKind } from "../colours.js";
import { kindOf } from "../state.js";
import { toScreen } from "./camera.js";
import { circle, fill, INK, polyline, stroke, write } from "./ink.js";

/** @typedef {import("./figures.js").Drawn} Drawn */

const PARTY_RADIUS = 8;

/** @param {Figure} figure */
function isHalted({ at, toward }) {
  return String(at) === String(toward);
}

/**
 * Gathers those who are close and go the same way, each party with its leader first, and moves them to that one.
 * @param {Drawn[]} travellers
 */
export function partiesOf(travellers) {
  /** @type {Map<string, Drawn[][]>} */
  const byRoad = new Map();
  for (const traveller of travellers.toSorted(
    (a, b) => Number(a.figure.follows ?? 0) - Number(b.figure.follows ?? 0),
  )) {
    const way = isHalted(traveller.figure) ? "" : String(traveller.figure.toward);
    const parties = byRoad.get(way) ?? [];
    byRoad.set(way, parties);
    const isNear = (/** @type {Drawn[]} */ [{ at }]) =>
      Math.hypot(at[0] - traveller.at[0], at[1] - traveller.at[1]) < 1.5 * PARTY_RADIUS;
    const party = parties.find(isNear);
    Object.assign(traveller, { radius: PARTY_RADIUS, at: party?.[0].at ?? traveller.at });
    if (!party?.push(traveller)) parties.push([traveller]);
  }
  return [...byRoad.values()].flat();
}

/**
 * A disc in its leader's colour, with its number and a point to where it goes.
 * @param {import("./ink.js").Pen} pen
 * @param {Drawn[]} party
 */
export function drawParty(pen, party) {
  const [{ figure, at }] = party;
  const [to, colour] = [toScreen(figure.toward ?? figure.at), colourOfKind(kindOf(figure.kind))];
  const [heading, radius] = [Math.atan2(to[1] - at[1], to[0] - at[0]), party.length > 1 ? PARTY_RADIUS : 5];
  /** @type {(turn: number, reach: number) => Point} */
  const tip = (turn, reach) => [at[0] + reach * Math.cos(heading + turn), at[1] + reach * Math.sin(heading + turn)];
  polyline(pen, [tip(0.9, radius), tip(0, radius + 7), tip(-0.9, radius)]);
  if (!isHalted(figure)) fill(pen, colour);
  circle(pen, at, radius);
  fill(pen, colour);
  stroke(pen, INK.night, 1.2);
  if (party.length > 1)
    write(pen, String(party.length), at, { colour: "#1a1410", size: 10.5, weight: 700, align: "center" });
}
