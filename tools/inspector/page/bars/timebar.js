// The bar at the bottom: all the time that has been lived, to go back and forth in.

import { el, show } from "../dom.js";
import { ticksOver } from "../panels/chart.js";
import { act, state } from "../state.js";
import { HOUR, MINUTE, moment } from "../words.js";
import { opener } from "./popovers.js";

/** The moment that the pointer is over. @type {number | null} */
let pointed = null;

export function drawTimebar() {
  if (!state.scene) return;
  const { time, span, marks, mode, target, replaying, aside } = state.scene.clock;
  const [first, last] = [span[0], Math.max(span[1], target ?? 0)];
  const at = (/** @type {number} */ when) => `${last > first ? (100 * (when - first)) / (last - first) : 0}%`;
  /** @param {PointerEvent} event */
  const timeAt = (event) => {
    const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    return Math.round(first + (last - first) * Math.min(Math.max((event.clientX - left) / width, 0), 1));
  };
  /** @param {number | null} when */
  const point = (when) => {
    pointed = when;
    drawTimebar();
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const [now, step] = [target ?? time, event.shiftKey ? HOUR : 10 * MINUTE];
    const to = { ArrowLeft: now - step, ArrowRight: now + step, Home: first, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    act("go_to", { time_ms: Math.min(Math.max(to, first), last) });
  };
  const status =
    mode === "seeking" ? `Going to ${moment(target ?? time)}…` : replaying ? "The past, as it was lived" : "Live";
  show(
    "timebar",
    el("span.status", { class: replaying ? "past" : mode }, status),
    el(
      "div.track",
      {
        role: "slider",
        tabindex: 0,
        onkeydown,
        "aria-label": "Time",
        "aria-valuenow": time,
        "aria-valuetext": moment(time),
        onpointerdown: (event) => event.currentTarget.setPointerCapture(event.pointerId),
        onpointermove: (event) => point(timeAt(event)),
        onpointerleave: () => point(null),
        onpointerup: (event) => act("go_to", { time_ms: timeAt(event) }),
      },
      el("div.lived", { style: `width: ${at(time)}` }),
      el(
        "div",
        {},
        ticksOver(first, last, 8).map(({ time, label }) => el("span.tick", { style: `left: ${at(time)}` }, label)),
      ),
      el(
        "div",
        {},
        marks.map((mark) => el("span.deed", { style: `left: ${at(mark)}` })),
      ),
      el("span.head", { style: `left: ${at(time)}` }),
      pointed !== null && last > first && el("span.pointed", { style: `left: ${at(pointed)}` }, moment(pointed)),
    ),
    replaying && el("button", { onclick: () => act("go_to", { time_ms: span[1] }) }, "Back to the latest"),
    replaying &&
      el(
        "button.lit",
        { onclick: () => act("branch"), title: "Set aside what came after this moment. Any change does so too." },
        "Go on from here",
      ),
    aside.length > 0 && opener("branch", `${aside.length} set aside`, "aside"),
  );
}
