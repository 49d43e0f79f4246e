// What is said over the map: mistakes in the files, why time has stopped, and what became of an action.

import { el, show } from "../dom.js";
import { iconButton } from "../icons.js";
import { act, dismiss, notify, stale, state } from "../state.js";
import { counted, dayOf, moment, telling, timeOfDay } from "../words.js";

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

/** @param {string} report of a patch */
export function abridged(report) {
  const lines = report.split("\n").filter(Boolean);
  const more = lines.length > REPORT_LINES ? [`and ${lines.length - REPORT_LINES} more`] : [];
  return [...lines.slice(0, REPORT_LINES), ...more].join("\n");
}

/**
 * @param {Scene | null} before
 * @param {Scene} scene
 */
export function tellOfChanges(before, { files, clock }) {
  if (!before) return;
  if (files.reloads > before.files.reloads) notify("good", "Reloaded the files", abridged(files.report));
  const aside = clock.aside.at(-1);
  if (aside && aside.line > (before.clock.aside.at(-1)?.line ?? 0)) {
    const remedy = { label: "Return to it", run: () => act("return", { line: aside.line }) };
    notify("note", "Set aside", `What was lived up to ${moment(aside.until)} is kept.`, remedy);
  }
  if (clock.stops !== before.clock.stops) stale();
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
    el("strong", {}, `Paused on day ${dayOf(time).number} at ${timeOfDay(time, true)}`),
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
    files?.waiting &&
      el(
        "div.notice.stopped",
        { "data-key": "waiting" },
        el("strong", {}, "The files have changed"),
        el(
          "p",
          {},
          "The past stays as it was lived. They take effect at the latest moment, or if you go on from here.",
        ),
      ),
    state.scene && stopCard(state.scene.clock),
    state.notices.map(({ id, tone, title, text, remedy }) =>
      el(
        "div.notice",
        { "data-key": id, class: tone },
        el("strong", {}, title),
        text && el("p", {}, text),
        remedy && el("button.link", { onclick: () => [dismiss(id), remedy.run()] }, remedy.label),
        iconButton("close", "Dismiss", { onclick: () => dismiss(id) }),
      ),
    ),
  );
}
