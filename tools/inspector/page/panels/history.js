// The history as a feed. An event leads to its place and its time.

import { el } from "../dom.js";
import { eventIcon } from "../icons.js";
import { camera, flyTo } from "../map/camera.js";
import { act, askAnew, changed, state } from "../state.js";
import { counted, relative, spaced, timeOfDay } from "../words.js";
import { byDay, nothing, showMore } from "./parts.js";

/** Near enough to see who is there. */
const EVENT_SCALE = 16;

/** The feed as it last stood at the latest moment, so that going back to an event does not lose those after it. */
let latest = { of: "", annals: /** @type {Annal[]} */ ([]) };

/** @param {Annal} annal */
function jumpTo(annal) {
  changed({ annal, follows: false });
  flyTo(annal.at, Math.max(camera.scale, EVENT_SCALE));
  // What came before a snapshot cannot be lived again.
  if (annal.time >= (state.scene?.clock.span[0] ?? 0)) act("go_to", { time_ms: annal.time + 1 });
}

/**
 * @param {Feed} feed
 * @param {Subject} subject
 */
export function historyTab({ annals, has_more }, { name, time, is_latest }) {
  // Another line of time has another future.
  const of = JSON.stringify([name, state.only, state.scene?.clock.marks, state.scene?.clock.aside]);
  if (is_latest) latest = { of, annals };
  const isAhead = (/** @type {Annal} */ annal) => annal.time >= time && !annals.some(({ key }) => key === annal.key);
  const ahead = latest.of === of ? latest.annals.filter(isAhead) : [];
  /** @param {Annal} annal */
  const item = (annal) =>
    el(
      "li",
      { "data-key": annal.key, class: ahead.includes(annal) && "ahead" },
      el(
        "button.annal",
        { onclick: () => jumpTo(annal), "aria-current": annal.key === state.annal?.key && "true" },
        eventIcon(annal),
        el(
          "span",
          {},
          annal.text,
          el(
            "small",
            {},
            `${timeOfDay(annal.time)} in ${relative(annal.area)} · `,
            ahead.includes(annal) ? "yet to happen" : counted(annal.known_by, "knows", "know"),
          ),
        ),
      ),
    );
  const all = [...ahead, ...annals];
  return [
    el(
      "select",
      {
        "aria-label": "Sort of event",
        value: state.only ?? "",
        onchange: (event) => askAnew({ only: event.target.value || null }),
      },
      el("option", { value: "" }, "All that anybody remembers"),
      state.world.rules.notables.toSorted().map((what) => el("option", { value: what }, spaced(what))),
    ),
    all.length
      ? el(
          "ol.events.feed",
          {},
          byDay(all, ({ time }) => time, item),
        )
      : nothing("Nobody remembers any."),
    has_more && showMore(),
  ];
}
