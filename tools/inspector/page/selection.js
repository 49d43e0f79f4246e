// Choosing what the side panel is about, and going to it.

import { el } from "./dom.js";
import { camera, flyTo, flyToFit } from "./map/camera.js";
import { act, askAnew, changed, ROWS_SHOWN, stale, state } from "./state.js";
import { calling, relative } from "./words.js";

export const CHILDREN_SHOWN = 60;
const CLOSE_UP = 26;

/** @param {string | null} name */
export function select(name) {
  const fresh = name === state.selected ? {} : { missing: null, follows: false, rows: ROWS_SHOWN, annal: null };
  askAnew({ selected: name, reveals: true, ...fresh });
}

/**
 * Selects an area or thing, opens the tree down to it and flies there.
 * @param {string} name
 */
export async function visit(name) {
  select(name);
  const found = await act("locate", { name });
  if (!found) return;
  for (const area of found.within) state.open.set(area, state.open.get(area) ?? CHILDREN_SHOWN);
  if (found.frame?.size[0]) flyToFit(found.frame);
  else if (found.frame) flyTo(found.frame.at, Math.max(camera.scale, CLOSE_UP));
  stale();
}

/** @param {boolean} follows */
export function follow(follows) {
  changed({ follows });
  if (follows) flyTo(camera.centre, Math.max(camera.scale, CLOSE_UP));
}

/**
 * A name that leads to what it names.
 * @param {string} name
 * @param {string} text
 */
export function link(name, text = relative(name)) {
  return el("button.link", { title: name, onclick: () => visit(name) }, text);
}

/**
 * A link with what somebody is called, and beside it what tells it from its namesakes.
 * @param {{ name: string, given?: string | null }} who
 * @param {string | null} from
 */
export function personLink(who, from = state.selected) {
  const [called, whence] = calling(who, from);
  return [link(who.name, called), whence && el("small.whence", {}, whence)];
}
