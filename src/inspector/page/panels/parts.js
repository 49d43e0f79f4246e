// The pieces that panels are made of.

import { el } from "../dom.js";
import { link } from "../selection.js";
import { act } from "../state.js";
import { moment, telling, timeOfDay } from "../words.js";

/** @typedef {import("../dom.js").Child} Child */

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return el("section", { "data-key": title }, el("h3", {}, title), children);
}

/** @param {string} text */
export function nothing(text) {
  return el("p.quiet", {}, text);
}

/**
 * @param {number} share from 0 to 1
 * @param {string} colour
 */
export function meter(share, colour = "var(--accent)") {
  return el(
    "span.meter",
    {},
    el("span", { style: `width: ${100 * Math.min(Math.max(share || 0, 0), 1)}%; background: ${colour}` }),
  );
}

/**
 * @param {string} text
 * @param {string} tone
 */
export function chip(text, tone = "") {
  return el("span.chip", { class: tone }, text);
}

/** @param {string} colour */
export function dot(colour) {
  return el("i.swatch.actor", { style: `background: ${colour}` });
}

/**
 * Latest first. Each time leads back to just after its event.
 * @param {WorldEvent[]} events
 * @param {boolean} namesWho
 */
export function eventList(events, namesWho) {
  /** @param {WorldEvent} event */
  const item = (event) => {
    const { who, text } = telling(event);
    return el(
      "li",
      { class: ["blocked", "failed"].includes(event.event) && "bad" },
      el(
        "button.link.time",
        { title: `Go back to ${moment(event.t)}`, onclick: () => act("go_to", { time_ms: event.t + 1 }) },
        timeOfDay(event.t, true),
      ),
      el("span", {}, namesWho && who && [link(who, who), " "], text),
    );
  };
  return events.length ? el("ol.events", {}, events.toReversed().map(item)) : nothing("Nothing yet.");
}
