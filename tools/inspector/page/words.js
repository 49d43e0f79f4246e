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
 * A name without the part that it shares with another, so that namesakes differ.
 * @param {string} name
 * @param {string | null} from
 */
export function relative(name, from = state.selected) {
  const [own, other] = [name.split("/"), from?.split("/") ?? []];
  const shared = own.findIndex((part, nth) => nth === own.length - 1 || part !== other[nth]);
  return own.slice(shared).join("/");
}

/**
 * What somebody is called, and what tells it from others who are called the same.
 * @param {{ name: string, given?: string | null }} who
 * @param {string | null} from
 */
export function calling({ name, given }, from = state.selected) {
  const path = relative(name, from);
  return given ? [given, path] : [ownName(path), path.split("/").slice(0, -1).join("/")];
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

/**
 * A rule's name in at most so many letters.
 * @param {string} name
 * @param {number} most
 */
export function clipped(name, most) {
  const letters = [...spaced(name)];
  return (letters.length > most ? [...letters.slice(0, most - 1), "…"] : letters).join("");
}

/** @param {number | null} value JSON has `null` for what is infinite, such as a priority that is divided by nothing */
export function number(value) {
  if (value === null) return "∞";
  const size = Math.abs(value);
  if (size >= 1e6) return `${Number((value / 1e6).toPrecision(3))}M`;
  return size >= 100 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));
}

/**
 * An amount, to its last digit.
 * @param {number} value
 */
export function whole(value) {
  return value.toLocaleString("en");
}

/**
 * A prop's value, as `loci show` has it.
 * @param {Value} value
 */
export function spelt(value) {
  return String(typeof value === "number" ? Math.round(value * 100) / 100 : (value ?? "none"));
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${whole(count)} ${count === 1 ? one : many}`;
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

/**
 * A time to come, and how far off it is.
 * @param {number} time
 * @param {number} now
 */
export function dueAt(time, now) {
  const when = dayOf(time).number === dayOf(now).number ? `at ${timeOfDay(time)}` : `on ${moment(time)}`;
  return `${when} (in ${span(time - now)})`;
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
  left_out: (event) => `went without an effect of ${event.what}: ${event.why}`,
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
