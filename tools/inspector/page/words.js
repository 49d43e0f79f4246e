// Names, numbers, times and events as people read them.

import { state } from "./state.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/** @param {string} name */
export function ownName(name) {
  return name.slice(name.lastIndexOf("/") + 1);
}

/**
 * Leaves out of a text the instance that the selected thing is in, which nearly every name in it starts with.
 * @param {string} text
 */
export function brief(text) {
  const prefix = `${state.selected?.split("/")[0]}/`;
  const parts = text.split(/([\s(])/);
  return parts.map((part) => (part.startsWith(prefix) ? part.slice(prefix.length) : part)).join("");
}

/** @param {string} name */
export function spaced(name) {
  return name.replaceAll("_", " ");
}

/** @param {number} value */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 1e6) return `${Number((value / 1e6).toPrecision(3))}M`;
  return size >= 100 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * @param {number} time
 * @param {boolean} withSeconds
 */
export function timeOfDay(time, withSeconds = false) {
  return new Date((time + state.world.start) % DAY).toISOString().slice(11, withSeconds ? 19 : 16);
}

/** @param {number} time */
export function dayOf(time) {
  const day = Math.floor((time + state.world.start) / DAY);
  return { number: day + 1, weekday: WEEKDAYS[day % 7] };
}

/** @param {number} time */
export function moment(time) {
  return `day ${dayOf(time).number}, ${timeOfDay(time)}`;
}

/** @param {number} length */
export function span(length) {
  if (length < MINUTE) return `${Math.round(length / 1000)} s`;
  if (length < HOUR) return `${Math.round(length / MINUTE)} min`;
  return length < 2 * DAY ? `${Number((length / HOUR).toFixed(1))} h` : `${Math.round(length / DAY)} days`;
}

/** @type {Record<string, (event: WorldEvent) => string>} */
const TELLINGS = {
  did: (event) => `did ${event.what} on ${event.target}`,
  failed: (event) => `failed to ${event.what} on ${event.target}: ${event.why}`,
  began: (event) => `began ${event.what} at ${event.site}`,
  ended: (event) => `ended ${event.what}: ${event.outcome}`,
  blocked: (event) => `is blocked in ${event.goal}: ${event.why}`,
  role_taken: (event) => `became ${event.role} under ${event.specialist}`,
  role_left: (event) => `left the role ${event.role}`,
  departed: (event) => `set out for ${event.to}`,
  arrived: (event) => `arrived in ${event.area}`,
  became: (event) => `became a ${event.kind}`,
  spawned: (event) => `was spawned as a ${event.kind}`,
  removed: () => "was removed",
  refined: () => "was refined",
  coarsened: () => "was coarsened",
  dormant: () => "fell dormant",
  woken: () => "woke",
  heard: (event) => (event.source ? `heard from ${event.source} that ${event.says}` : `saw that ${event.says}`),
  fired: (event) => `${event.plot}: ${event.transition} fired`,
  scene_called: (event) => `${event.plot}: the cast of ${event.transition} is gathering`,
  scene_failed: (event) => `${event.plot}: ${event.transition} failed: ${event.why}`,
  plot_failed: (event) => `${event.plot} failed: ${event.why}`,
  emitted: (event) =>
    [`emitted ${event.what}`, ...Object.entries(event.values ?? {}).map(([key, value]) => `${key} = ${value}`)].join(
      ", ",
    ),
};

/**
 * Who an event is about, and what it says of them.
 * @param {WorldEvent} event
 */
export function telling(event) {
  const who = event.actor ?? event.thing ?? event.area ?? null;
  return { who, text: brief(TELLINGS[event.event]?.(event) ?? spaced(event.event)) };
}
