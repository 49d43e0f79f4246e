// The pointer on the map: panning, zooming, selecting, and using the tool in hand.

import { byId } from "../dom.js";
import { openTab } from "../panels/subject.js";
import { follow, select } from "../selection.js";
import { act, changed, command, notify, state } from "../state.js";
import { ownName } from "../words.js";
import { between, camera, flyTo, jumpTo, toPlane, zoomAt } from "./camera.js";
import { figureAt } from "./figures.js";
import { markAt } from "./marks.js";
import { FLOOR_NAMES_SCALE } from "./outlines.js";
import { groundAt, has, outlineAt } from "./plans.js";

/** @typedef {NonNullable<ReturnType<typeof groundAt>>} GroundHit */

/** A press that moves farther than this many pixels is a drag. */
const CLICK_SLACK = 4;

export const pointing = {
  /** @type {Figure | undefined} */
  figure: undefined,
  /** @type {Mark | undefined} */
  mark: undefined,
  /** @type {GroundHit | null} */
  ground: null,
  /** What is being painted. @type {{ area: string, frame: Frame, tiles: Map<string, Point> } | null} */
  stroke: null,
};

/**
 * A place as a command has it.
 * @param {GroundHit} ground
 */
function spelt({ owner, tile, anchor }) {
  return tile || anchor ? `${owner} at ${tile ?? anchor}` : owner;
}

/** @type {Record<string, (ground: GroundHit) => Promise<void>>} */
const TOOLS = {
  async spawn(ground) {
    const name = (await command(`spawn ${state.kind} in ${spelt(ground)}`))?.spawned;
    if (name) select(name);
  },
  async move(ground) {
    if (state.subject?.state?.entry.sort === "area" || !state.selected)
      return notify("note", "Select a thing or an actor first");
    if (await command(`teleport ${state.selected} to ${spelt(ground)}`)) changed({ tool: "select" });
  },
  async enter(ground) {
    const isThere = Boolean(state.subject?.player);
    const done = await (isThere
      ? command(`teleport ${state.player} to ${spelt(ground)}`)
      : act("enter", { area: ground.owner, tile: ground.tile }));
    if (!done) return;
    changed({ player: done.spawned ?? state.player, tool: "select" });
    select(state.player);
    follow(true);
  },
  async place({ owner, tile }) {
    const done = await act("place", { area: owner, tile, kind: state.kind, name: null, every_copy: state.everyCopy });
    if (done) tellOfEdit(done.report);
  },
};

/** @param {string} report */
function tellOfEdit(report) {
  notify("good", state.world.folder ? "Written" : "Changed in the running world only", report);
}

/** @param {MouseEvent} event */
function click({ offsetX, offsetY, detail }) {
  const [point, { scene, tool }] = [toPlane([offsetX, offsetY]), state];
  if (!scene || ["wall", "floor"].includes(tool)) return;
  const { figure, ground, mark } = pointing;
  // The second half of a double click is no wish for a second thing.
  if (detail > 1) return;
  if (tool in TOOLS) return ground && TOOLS[tool](ground);
  if (mark) {
    select(mark.area);
    return openTab(mark.time === null ? "People" : "History", ["place"]);
  }
  const dot = scene.dots.find(({ at, size }) => Math.hypot(at[0] - point[0], at[1] - point[1]) <= size / 2);
  if (dot && !dot.name) return flyTo(dot.at, camera.scale * 4);
  // From so far that a district's floors have no names, it is the district that is meant.
  const around = outlineAt(scene, point);
  const isFar = camera.scale < FLOOR_NAMES_SCALE / 2 && !figure?.toward && !figure?.lit;
  select((isFar ? undefined : (figure?.name ?? ground?.area)) ?? dot?.name ?? around ?? null);
}

/**
 * Adds the tiles between two pixels to the stroke, so that a quick hand leaves no gaps.
 * @param {Point} from
 * @param {Point} to
 */
function brush(from, to) {
  const [{ stroke }, steps] = [
    pointing,
    Math.ceil((3 * Math.hypot(to[0] - from[0], to[1] - from[1])) / camera.scale) + 1,
  ];
  for (let step = 0; stroke && step <= steps; step++) {
    const point = toPlane(between(from, to, step / steps));
    /** @type {Point} */
    const tile = [Math.floor(point[0] - stroke.frame.at[0]), Math.floor(point[1] - stroke.frame.at[1])];
    if (has(stroke.frame, point)) stroke.tiles.set(String(tile), tile);
  }
}

async function finishStroke() {
  const { stroke } = pointing;
  const done =
    stroke &&
    (await act("paint", { area: stroke.area, tiles: [...stroke.tiles.values()], wall: state.tool === "wall" }));
  pointing.stroke = null;
  if (done) tellOfEdit(done.report);
}

/** @param {Point} pixel */
function hover(pixel) {
  [pointing.figure, pointing.mark] = [figureAt(pixel), markAt(pixel)];
  pointing.ground = state.scene && groundAt(state.scene, toPlane(pixel));
  const { figure, ground, mark } = pointing;
  byId("map").style.cursor = state.tool !== "select" ? "crosshair" : figure || mark ? "pointer" : "grab";
  readOut(ground ? `${ground.area} ${ground.tile ? `[${ground.tile.join(", ")}]` : ownName(ground.anchor ?? "")}` : "");
}

/** @param {string} text */
function readOut(text) {
  document.getElementById("pointed")?.replaceChildren(...(text ? [text] : []));
}

export function listenToPointer() {
  const canvas = byId("map");
  /** @type {{ first: Point, last: Point, isDrag: boolean } | null} */
  let press = null;
  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = (event) => [event.offsetX, event.offsetY];

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    const pixel = pixelOf(event);
    press = { first: pixel, last: pixel, isDrag: event.button !== 0 };
    hover(pixel);
    const { ground } = pointing;
    if (!press.isDrag && ["wall", "floor"].includes(state.tool) && ground?.tile) {
      pointing.stroke = { area: ground.owner, frame: ground.floor.frame, tiles: new Map() };
      brush(pixel, pixel);
    }
  };
  canvas.onpointermove = (event) => {
    const pixel = pixelOf(event);
    hover(pixel);
    if (!press) return;
    press.isDrag ||= Math.hypot(pixel[0] - press.first[0], pixel[1] - press.first[1]) > CLICK_SLACK;
    if (pointing.stroke) {
      brush(press.last, pixel);
    } else if (press.isDrag) {
      if (state.follows) follow(false);
      const [from, to] = [toPlane(press.last), toPlane(pixel)];
      jumpTo([camera.centre[0] + from[0] - to[0], camera.centre[1] + from[1] - to[1]]);
    }
    press.last = pixel;
  };
  let wasClick = false;
  canvas.onpointerup = () => {
    wasClick = Boolean(press && !press.isDrag);
    if (pointing.stroke) finishStroke();
    press = null;
  };
  canvas.onclick = (event) => wasClick && click(event);
  canvas.onpointerleave = () => {
    Object.assign(pointing, { figure: undefined, mark: undefined, ground: null });
    readOut("");
  };
  canvas.ondblclick = (event) => state.tool === "select" && flyTo(toPlane(pixelOf(event)), camera.scale * 2.5);
  /** @param {WheelEvent} event */
  const zoom = (event) => {
    event.preventDefault();
    // A pinch comes as a wheel with Ctrl, in much smaller steps.
    const factor = Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002));
    zoomAt(state.follows ? [camera.size[0] / 2, camera.size[1] / 2] : pixelOf(event), factor);
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
