// The pieces that panels are made of.

import { el } from "../dom.js";
import { link } from "../selection.js";
import { act, askAnew, state } from "../state.js";
import { dayOf, moment, telling, timeOfDay } from "../words.js";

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
 * It leads back to just after that time.
 * @param {number} time
 * @param {string} text
 */
export function timeLink(time, text = moment(time)) {
  return el(
    "button.link.time",
    { title: `Go back to ${moment(time)}`, onclick: () => act("go_to", { time_ms: time + 1 }) },
    text,
  );
}

/**
 * A bar from the middle, to the right if it is good.
 * @param {number} share from -1 to 1
 */
export function signedMeter(share) {
  const length = Math.min(Math.abs(share), 1) * 50;
  const style = `left: ${share < 0 ? 50 - length : 50}%; width: ${length}%; background: var(${share < 0 ? "--bad" : "--good"})`;
  return el("span.meter.signed", {}, el("span", { style }));
}

/** A longer list in the side panel. */
export function showMore() {
  return el("p", {}, el("button.link", { onclick: () => askAnew({ rows: 3 * state.rows }) }, "Show more"));
}

/**
 * The items of a list, with a heading wherever the day changes.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} timeOf
 * @param {(item: Item) => Child} draw
 */
export function byDay(items, timeOf, draw) {
  return items.map((item, nth) => {
    const { number, weekday } = dayOf(timeOf(item));
    const isNewDay = nth === 0 || dayOf(timeOf(items[nth - 1])).number !== number;
    return [isNewDay && el("li.day", {}, `${weekday}, day ${number}`), draw(item)];
  });
}

/**
 * Latest first.
 * @param {WorldEvent[]} events
 * @param {boolean} namesWho
 */
export function eventList(events, namesWho) {
  /** @param {WorldEvent} event */
  const item = (event) => {
    const { who, text } = telling(event);
    return el(
      "li",
      { class: ["blocked", "failed", "scene_failed", "plot_failed"].includes(event.event) && "bad" },
      timeLink(event.t, timeOfDay(event.t, true)),
      el("span", {}, namesWho && who && [link(who), " "], text),
    );
  };
  return events.length
    ? el(
        "ol.events",
        {},
        byDay(events.toReversed(), ({ t }) => t, item),
      )
    : nothing("Nothing yet.");
}
