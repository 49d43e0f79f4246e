// What floats on the map: the tools, their settings, and the legend.

import { el, show } from "../dom.js";
import { rove } from "../focus.js";
import { iconButton } from "../icons.js";
import { camera, flyTo, flyToFit } from "../map/camera.js";
import { act, askAnew, changed, notify, state } from "../state.js";
import { ownName } from "../words.js";

/** @type {Record<import("../state.js").Tool, { label: string, hint: string }>} */
const TOOLS = {
  select: { label: "Select", hint: "" },
  spawn: { label: "Spawn a thing", hint: "Click to spawn, in this run only" },
  move: { label: "Move what is selected", hint: "Click where it is to go" },
  enter: { label: "Walk as the player", hint: "Click where the player is to stand" },
  place: { label: "Place a thing in the files", hint: "Click to add to the files" },
  wall: { label: "Paint walls in the files", hint: "Drag to paint walls" },
  floor: { label: "Paint floor in the files", hint: "Drag to paint floor" },
};

export async function undoEdit() {
  const done = await act("undo");
  if (done) notify("good", "Undone", done.report);
}

/** @param {import("../state.js").Tool} tool */
function toolButton(tool) {
  return iconButton(tool, TOOLS[tool].label, {
    "aria-pressed": String(state.tool === tool),
    tabindex: state.tool === tool ? 0 : -1,
    onclick: () => changed({ tool }),
  });
}

function settings() {
  const { tool, world } = state;
  const kinds = world.kinds
    .filter((kind) => kind.concrete)
    .map((kind) => kind.name)
    .sort();
  if (!kinds.includes(state.kind)) state.kind = kinds[0] ?? "";
  const writes = ["place", "wall", "floor"].includes(tool);
  return el(
    "div.settings",
    { "data-key": tool },
    el(
      "span",
      {},
      tool === "move" && state.selected ? `Click where ${ownName(state.selected)} is to go` : TOOLS[tool].hint,
    ),
    ["spawn", "place"].includes(tool) &&
      el(
        "select",
        { "aria-label": "Kind", value: state.kind, onchange: (event) => changed({ kind: event.target.value }) },
        kinds.map((kind) => el("option", {}, kind)),
      ),
    tool === "place" &&
      el(
        "label.check",
        {},
        el("input", {
          type: "checkbox",
          checked: state.everyCopy,
          onchange: () => changed({ everyCopy: !state.everyCopy }),
        }),
        "in every copy of a prefab",
      ),
    writes &&
      !world.folder &&
      el("span.quiet", {}, "This world has no folder, so edits last only in this run and its snapshots."),
  );
}

export function drawToolbar() {
  const undo = state.scene?.files.undo;
  show(
    "toolbar",
    el(
      "div.tools",
      { role: "toolbar", "aria-label": "Tools", onkeydown: (event) => rove(event, "button:enabled") },
      /** @type {const} */ (["select", "spawn", "move", "enter"]).map(toolButton),
      el("hr"),
      /** @type {const} */ (["place", "wall", "floor"]).map(toolButton),
      iconButton("undo", undo ? `Undo ${undo}` : "Undo an edit", { onclick: undoEdit, disabled: !undo, tabindex: -1 }),
    ),
    state.tool !== "select" && settings(),
  );
}

export function drawLegend() {
  const toggle = () => askAnew({ refines: !state.refines });
  show(
    "legend",
    el(
      "div.readout",
      {},
      el(
        "label.switch",
        { title: "With this off you only watch, and the simulation does not know that you are there." },
        el("input", { type: "checkbox", role: "switch", checked: state.refines, onchange: toggle }),
        "Looking refines",
      ),
      el("span.quiet", { id: "pointed" }, document.getElementById("pointed")?.textContent),
    ),
    el(
      "div.tools",
      {},
      iconButton("key", "Show the key", {
        "aria-pressed": String(state.showsKey),
        onclick: () => changed({ showsKey: !state.showsKey }),
      }),
      iconButton("minus", "Zoom out", { onclick: () => flyTo(camera.centre, camera.scale / 2) }),
      iconButton("spawn", "Zoom in", { onclick: () => flyTo(camera.centre, camera.scale * 2) }),
      iconButton("fit", "Show the whole world", { onclick: () => flyToFit(state.world.bounds) }),
    ),
  );
}
