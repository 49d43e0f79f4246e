// What is said over the map: mistakes in the files, why time has stopped, and what became of an action.

import { el, show } from "../dom.js";
import { iconButton } from "../icons.js";
import { dismiss, notify, stale, state } from "../state.js";
import { counted, telling, timeOfDay } from "../words.js";

const REPORT_LINES = 6;

/** @param {Mistake} mistake */
export function mistakeCard({ file, line, message, help, excerpt }) {
  const name = file?.replace(`${state.world.folder}/`, "");
  return el(
    "div.mistake",
    {},
    el("p", {}, name && el("code", {}, line ? `${name}:${line}` : name), " ", message),
    Boolean(line) && excerpt && el("pre", {}, excerpt[0], el("mark", {}, excerpt[1]), excerpt[2]),
    help && el("p.quiet", {}, help),
  );
}

/**
 * @param {Scene | null} before
 * @param {Scene} scene
 */
export function tellOfChanges(before, { files, clock }) {
  if (before && files.reloads > before.files.reloads) {
    const lines = files.report.split("\n").filter(Boolean);
    const more = lines.length > REPORT_LINES ? [`and ${lines.length - REPORT_LINES} more`] : [];
    notify("good", "Reloaded the files", [...lines.slice(0, REPORT_LINES), ...more].join("\n"));
  }
  if (before && clock.stops !== before.clock.stops) stale();
}

/** @param {Clock} clock */
function stopCard({ stop, time }) {
  if (!stop) return null;
  const { who, text } = stop.event ? telling(stop.event) : { who: null, text: stop.text };
  const cause = stop.condition
    ? [el("code", {}, stop.condition), " has become true"]
    : [who && el("b", {}, `${who} `), text];
  return el(
    "div.notice.stopped",
    { "data-key": "stop" },
    el("strong", {}, `Paused at ${timeOfDay(time, true)}`),
    el("p", {}, cause),
  );
}

export function drawNotices() {
  const files = state.scene?.files;
  show(
    "notices",
    state.isOffline &&
      el(
        "div.notice.bad",
        { "data-key": "offline" },
        el("strong", {}, "The simulation cannot be reached"),
        el("p", {}, "Start loci view again, and this page will go on."),
      ),
    files &&
      files.mistake_count > 0 &&
      el(
        "div.notice.bad.mistakes",
        { "data-key": "mistakes" },
        el("strong", {}, `${counted(files.mistake_count, "mistake")} in the files. The world goes on as it was.`),
        files.mistakes.map(mistakeCard),
      ),
    state.scene && stopCard(state.scene.clock),
    state.notices.map(({ id, tone, title, text }) =>
      el(
        "div.notice",
        { "data-key": id, class: tone },
        el("strong", {}, title),
        text && el("p", {}, text),
        iconButton("close", "Dismiss", { onclick: () => dismiss(id) }),
      ),
    ),
  );
}
