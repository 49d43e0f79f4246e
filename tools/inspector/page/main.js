// Wires the page together: what is asked for and how often, and what is drawn when it changes.

import { drawHeader } from "./bars/header.js";
import { drawNotices, tellOfChanges } from "./bars/notices.js";
import { drawSearch } from "./bars/search.js";
import { drawTimebar } from "./bars/timebar.js";
import { drawLegend, drawToolbar } from "./bars/toolbar.js";
import { drawTree } from "./bars/tree.js";
import { listenToKeys } from "./keys.js";
import { camera, flyToFit, isMoving } from "./map/camera.js";
import { startCanvas } from "./map/canvas.js";
import { takeScene } from "./map/motion.js";
import { fetchPlans } from "./map/plans.js";
import { listenToPointer } from "./map/pointer.js";
import { drawSubject, extraWanted } from "./panels/subject.js";
import { CHILDREN_SHOWN } from "./selection.js";
import { ask, keepDoing, Refusal } from "./server.js";
import { changed, complain, on, state } from "./state.js";

/**
 * The server's handle on this tab. It is given up after any gap, in which another server may have taken the port.
 * @type {Scene["tab"] | null}
 */
let tab = null;
document.addEventListener("visibilitychange", () => (tab = null));

const isRunning = () => state.scene?.clock.mode !== "paused";

async function refreshScene() {
  const { selected, follows, refines } = state;
  const { centre, scale, size } = camera;
  if (state.isOffline) tab = null;
  const scene = await ask("frame", { tab, centre, scale, size, selected, follows, refines });
  tab = scene.tab;
  if (scene.edition !== state.world.edition || state.isOffline) state.world = await ask("world");
  await fetchPlans(scene);
  tellOfChanges(state.scene, scene);
  takeScene(scene);
  Object.assign(state, { scene, isOffline: false });
  drawBars();
}

async function refreshTree() {
  state.tree = await ask("tree", { open: [...state.open].map(([name, shown]) => ({ name, shown })) });
  drawTree();
}

async function refreshSubject() {
  const name = state.selected;
  try {
    const subject = await ask("subject", { name, player: state.player, window_ms: state.window, extra: extraWanted() });
    if (name === state.selected) Object.assign(state, { subject, missing: null });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (name === state.selected) state.missing = error.message;
  }
  drawSubject();
}

function drawBars() {
  document.title = `${state.world.name} · Genius Loci`;
  [drawHeader, drawTimebar, drawToolbar, drawLegend, drawNotices].forEach((draw) => draw());
}

state.open.set(null, CHILDREN_SHOWN);
const [top, ...others] = await ask("tree", { open: [{ name: null, shown: 2 }] });
if (top?.entry && !others.length) state.open.set(top.entry.name, CHILDREN_SHOWN);

const hurryScene = keepDoing(refreshScene, () => (isRunning() || isMoving() ? 40 : 250), complain);
on("stale", hurryScene);
on(
  "stale",
  keepDoing(refreshTree, () => 600, complain),
);
on(
  "stale",
  keepDoing(refreshSubject, () => (isRunning() ? 300 : 600), complain),
);
[drawBars, drawSearch, drawTree, drawSubject].forEach((draw) => on("changed", draw));

startCanvas(hurryScene);
flyToFit(state.world.bounds, true);
listenToPointer();
listenToKeys();
changed();
