// The keyboard.

import { stepOneEvent, togglePlaying } from "./bars/header.js";
import { undoEdit } from "./bars/toolbar.js";
import { byId } from "./dom.js";
import { camera, flyTo, flyToFit } from "./map/camera.js";
import { follow, select } from "./selection.js";
import { ask, Refusal } from "./server.js";
import { act, changed, complain, notify, stale, state } from "./state.js";

/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** @type {Record<string, { does: string, run: () => unknown }>} */
export const KEYS = {
  " ": { does: "play or pause", run: togglePlaying },
  ".": { does: "step one event", run: stepOneEvent },
  "/": { does: "search", run: () => byId("search").querySelector("input")?.focus() },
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

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const direction = DIRECTIONS[event.key];
    if (target.matches("input:not([type=checkbox]), select")) {
      if (event.key === "Escape") {
        target.blur();
        changed({ popover: null });
      }
      return;
    }
    if ((event.ctrlKey || event.metaKey) && event.key === "z") undoEdit();
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (direction && state.player) walk(direction);
    else if (direction)
      flyTo(
        [
          camera.centre[0] + (direction[0] * 200) / camera.scale,
          camera.centre[1] + (direction[1] * 200) / camera.scale,
        ],
        camera.scale,
      );
    else if (event.key === "Enter" && state.player && !target.matches("button"))
      act("exit", { player: state.player, exit: 0 });
    else if (event.key in KEYS && !(event.key === " " && target.matches(":focus-visible:not(canvas)")))
      KEYS[event.key].run();
    else return;
    event.preventDefault();
  });
}
