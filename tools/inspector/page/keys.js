// The keyboard.

import { stepOneEvent, togglePlaying } from "./bars/header.js";
import { togglePeople } from "./bars/people.js";
import { undoEdit } from "./bars/toolbar.js";
import { byId } from "./dom.js";
import { focusOn, focusOnNextPart } from "./focus.js";
import { camera, flyTo, flyToFit } from "./map/camera.js";
import { openNthTab } from "./panels/subject.js";
import { follow, select } from "./selection.js";
import { ask, Refusal } from "./server.js";
import { act, changed, complain, notify, stale, state } from "./state.js";

/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** @type {Record<string, { does: string, run: () => unknown }>} */
export const KEYS = {
  " ": { does: "play or pause", run: togglePlaying },
  ".": { does: "step one event", run: stepOneEvent },
  "/": { does: "search", run: () => focusOn("search") },
  p: { does: "open or close the table of people", run: togglePeople },
  t: { does: "go to the tree", run: () => focusOn("tree") },
  m: { does: "go to the map", run: () => focusOn("view") },
  s: { does: "go to the side panel", run: () => focusOn("subject") },
  b: { does: "go to the bar of time", run: () => focusOn("timebar") },
  g: { does: "type a time to go to", run: () => byId("go-to").focus() },
  k: { does: "show or hide the key", run: () => changed({ showsKey: !state.showsKey }) },
  "?": { does: "list the keys", run: () => changed({ popover: state.popover === "help" ? null : "help" }) },
  f: { does: "follow what is selected", run: () => follow(!state.follows) },
  0: { does: "show the whole world", run: () => flyToFit(state.world.bounds) },
  "+": { does: "zoom in", run: () => flyTo(camera.centre, camera.scale * 1.6) },
  "-": { does: "zoom out", run: () => flyTo(camera.centre, camera.scale / 1.6) },
  ":": { does: "type a command", run: () => changed({ popover: "command" }) },
  Escape: { does: "put down the tool, or select the world", run: giveUp },
};

function giveUp() {
  if (state.popover || state.tool !== "select") changed({ popover: null, tool: "select" });
  else select(null);
}

let steps = Promise.resolve();

/** @param {Point} step */
function walk(step) {
  const player = state.player;
  /** @param {unknown} error */
  const bump = (error) => {
    if (!(error instanceof Refusal)) complain(error);
    else if (!error.message.includes("no floor")) notify("note", error.message);
  };
  steps = steps.then(() => ask("walk", { player, step }).then(stale, bump));
}

/** @param {Point} direction */
function steer(direction) {
  if (state.player) {
    focusOn("view");
    return walk(direction);
  }
  const [x, y] = direction.map((along, axis) => camera.centre[axis] + (along * 200) / camera.scale);
  flyTo([x, y], camera.scale);
}

/** It waits for the steps before it, or it would be refused a tile too early. */
function takePath() {
  const player = state.player;
  steps = steps.then(() => act("exit", { player, exit: 0 }).then(() => {}));
}

/**
 * What a key does, if it is the page's to see to and not that of the control that has the keyboard.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function actionOf({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  const control = /** @type {HTMLElement} */ (target);
  if (key === "F6") return () => focusOnNextPart(shiftKey ? -1 : 1);
  if (control.matches("input:not([type=checkbox]), select")) {
    return key === "Escape" ? () => [focusOn("view"), changed({ popover: null })] : undefined;
  }
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey ? undoEdit : undefined;
  if (["Enter", " "].includes(key) && control.matches("button, summary, input")) return undefined;
  if (key === "Enter") return state.player ? takePath : undefined;
  if (key in DIRECTIONS) return () => steer(DIRECTIONS[key]);
  if (/^[1-9]$/.test(key)) return () => openNthTab(Number(key) - 1);
  return Object.hasOwn(KEYS, key) ? KEYS[key].run : undefined;
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const action = event.defaultPrevented ? undefined : actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
