// Wires the page together: what is asked for and how often, and what is drawn when it changes.

import { keepAddress } from "./address.js";
import { drawHeader } from "./bars/header.js";
import { drawKey } from "./bars/key.js";
import { drawNotices, tellOfChanges } from "./bars/notices.js";
import { drawPeople, refreshPeople } from "./bars/people.js";
import { drawSearch } from "./bars/search.js";
import { drawTimebar } from "./bars/timebar.js";
import { drawLegend, drawToolbar } from "./bars/toolbar.js";
import { drawTree } from "./bars/tree.js";
import { listenToClicks } from "./focus.js";
import { listenToKeys } from "./keys.js";
import { camera, flyToFit, isMoving } from "./map/camera.js";
import { startCanvas } from "./map/canvas.js";
import { takeScene } from "./map/motion.js";
import { fetchPlans } from "./map/plans.js";
import { listenToPointer } from "./map/pointer.js";
import { drawSubject, extraWanted } from "./panels/subject.js";
import { CHILDREN_SHOWN } from "./selection.js";
import { ask, keepDoing, Refusal } from "./server.js";
import { changed, complain, on, stale, state, whoIsLit } from "./state.js";

/**
 * The server's handle on this tab. It is given up after any gap, in which another server may have taken the port.
 * @type {Scene["tab"] | null}
 */
let tab = null;
document.addEventListener("visibilitychange", () => (tab = null));

const isRunning = () => state.scene?.clock.mode !== "paused";

async function refreshWorld() {
  const before = state.world;
  state.world = await ask("world");
  if (state.world.name !== before.name) flyToFit(state.world.bounds, true);
  stale();
}

async function refreshScene() {
  const { selected, follows, refines } = state;
  const { centre, scale, size } = camera;
  if (state.isOffline) tab = null;
  const scene = await ask("frame", { tab, centre, scale, size, selected, follows, refines, lit: whoIsLit() });
  tab = scene.tab;
  if (scene.edition !== state.world.edition) await refreshWorld();
  await fetchPlans(scene);
  tellOfChanges(state.scene, scene);
  takeScene(scene);
  Object.assign(state, { scene, isOffline: false });
  drawBars();
}

async function refreshTree() {
  const open = [...state.open].map(([name, shown]) => ({ name, shown }));
  state.tree = await ask("tree", { open, reveal: state.reveals ? state.selected : null });
  drawTree();
}

async function refreshSubject() {
  const [name, extra] = [state.selected, extraWanted()];
  try {
    const subject = await ask("subject", { name, window_ms: state.window, extra });
    if (name !== state.selected) return;
    Object.assign(state, { subject, missing: null, player: subject.player?.name ?? null });
    // Only now is it known which tab is open.
    if (extraWanted()?.tab !== extra?.tab) hurrySubject();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (name === state.selected) state.missing = error.message;
  }
  drawSubject();
}

function drawBars() {
  document.title = `${state.world.name} · Genius Loci`;
  [drawHeader, drawTimebar, drawToolbar, drawLegend, drawKey, drawNotices].forEach((draw) => draw());
}

state.open.set(null, CHILDREN_SHOWN);
const [top, ...others] = await ask("tree", { open: [{ name: null, shown: 2 }] });
if (top?.entry && !others.length) state.open.set(top.entry.name, CHILDREN_SHOWN);

startCanvas(() => hurryScene());
flyToFit(state.world.bounds, true);
keepAddress();

const hurryScene = keepDoing(refreshScene, () => (isRunning() || isMoving() ? 40 : 250), complain);
const hurrySubject = keepDoing(refreshSubject, () => (isRunning() ? 300 : 600), complain);
const hurryTree = keepDoing(refreshTree, () => 600, complain);
const hurryPeople = keepDoing(refreshPeople, () => 1000, complain);
[hurryScene, hurrySubject, hurryTree, hurryPeople].forEach((hurry) => on("stale", hurry));
[drawBars, drawSearch, drawTree, drawSubject, drawPeople].forEach((draw) => on("changed", draw));

listenToPointer();
listenToKeys();
listenToClicks();
changed();
