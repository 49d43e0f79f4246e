// The page's address, which keeps the selection, its tab, the view and the table of people. So those outlast a reload,
// can be passed on as a link, and come back with the browser's Back.

import { camera, isMoving, jumpTo } from "./map/camera.js";
import { openTab, tabShown } from "./panels/subject.js";
import { select } from "./selection.js";
import { askAnew, on, state } from "./state.js";

const SOUGHT = /** @type {const} */ (["kind", "place", "doing", "role", "condition"]);
/** Browsers refuse to have an address changed much more often. */
const PERIOD_MS = 350;

function spell() {
  const { selected, follows, people } = state;
  const view = [...camera.centre.map((along) => along.toFixed(1)), Number(camera.scale.toPrecision(4))];
  const parts = {
    select: selected,
    tab: tabShown(),
    view: view.join(),
    follow: follows && "1",
    ...(people.isOpen && { people: "1", ...people.sought }),
  };
  const escaped = (/** @type {string} */ text) =>
    encodeURIComponent(text).replaceAll("%2F", "/").replaceAll("%2C", ",");
  return `#${Object.entries(parts)
    .flatMap(([key, value]) => (value ? `${key}=${escaped(value)}` : []))
    .join("&")}`;
}

function read() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const view = parts.get("view")?.split(",").map(Number) ?? [];
  if (view.length === 3 && view.every((part) => Math.abs(part) < 1e12) && view[2] > 0)
    jumpTo([view[0], view[1]], view[2]);
  select(parts.get("select") || null);
  openTab(parts.get("tab") ?? "");
  const sought = Object.fromEntries(SOUGHT.flatMap((key) => (parts.get(key) ? [[key, parts.get(key)]] : [])));
  askAnew({ follows: parts.has("follow"), people: { ...state.people, isOpen: parts.has("people"), sought } });
}

function write() {
  const address = spell();
  // Until the side panel has caught up, it is not known which tab is shown.
  if (address === location.hash || (state.subject?.name !== state.selected && !state.missing)) return;
  const isNewSelection = (new URLSearchParams(location.hash.slice(1)).get("select") || null) !== state.selected;
  history[isNewSelection ? "pushState" : "replaceState"](null, "", address);
}

export function keepAddress() {
  read();
  addEventListener("hashchange", read);
  on("changed", write);
  setInterval(() => isMoving() || write(), PERIOD_MS);
}
