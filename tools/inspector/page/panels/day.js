// An actor's last day as a timeline, and its latest events.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { act } from "../state.js";
import { clipped, DAY, spaced, span, timeOfDay } from "../words.js";
import { ticksOver } from "./chart.js";
import { eventList, nothing, section } from "./parts.js";

/** @typedef {{ from: number, to: number, outcome?: string }} Stint */

const [WIDTH, LEFT, RIGHT, ROW] = [380, 118, 40, 18];

/**
 * Pairs beginnings with endings. What was under way when the record began is taken from its start.
 * @param {Chronicle} record
 * @param {number} now
 * @param {[string, string]} names of the two events
 * @param {string[]} underWay
 */
function stintsOf({ events, since }, now, [begins, ends], underWay) {
  /** @type {Map<string, Stint[]>} */
  const rows = new Map();
  for (const event of events.filter(({ event }) => event === begins || event === ends)) {
    const name = event.role ?? event.what ?? "";
    const stints = rows.get(name) ?? [];
    rows.set(name, stints);
    const open = stints.findLast(({ outcome }) => !outcome);
    const ending = { to: event.t, outcome: event.outcome ?? "done" };
    if (event.event === begins) stints.push({ from: event.t, to: now });
    else if (open) Object.assign(open, ending);
    else stints.push({ from: since, ...ending });
  }
  underWay.filter((name) => !rows.has(name)).forEach((name) => rows.set(name, [{ from: since, to: now }]));
  return rows;
}

/**
 * @param {Map<string, Stint[]>} all
 * @param {number} first
 * @param {number} now
 */
function timeline(all, first, now) {
  const rows = [...all]
    .map(([name, stints]) => ({ name, stints: stints.filter(({ to }) => to >= first) }))
    .filter(({ stints }) => stints.length);
  if (!rows.length || now <= first) return nothing("None yet.");
  rows.sort((a, b) => a.stints[0].from - b.stints[0].from);
  const x = (/** @type {number} */ time) =>
    LEFT + ((WIDTH - LEFT - RIGHT) * (Math.max(time, first) - first)) / (now - first);
  const height = rows.length * ROW + 18;
  /**
   * @param {(typeof rows)[0]} row
   * @param {number} nth
   */
  const draw = ({ name, stints }, nth) => [
    el("text.label", { x: LEFT - 8, y: nth * ROW + 12, "text-anchor": "end" }, clipped(name, 20)),
    el(
      "text",
      { x: WIDTH, y: nth * ROW + 12, "text-anchor": "end" },
      span(stints.reduce((sum, { from, to }) => sum + to - Math.max(from, first), 0)),
    ),
    stints.map(({ from, to, outcome }) =>
      el(
        "rect.stint",
        {
          x: x(from),
          y: nth * ROW + 3,
          width: Math.max(x(to) - x(from), 1.5),
          height: ROW - 6,
          rx: 2,
          fill: outcome === "failed" ? "var(--bad)" : colourOf("rule", name),
          onclick: () => act("go_to", { time_ms: from + 1 }),
        },
        el("title", {}, `${spaced(name)}, ${timeOfDay(from)} to ${timeOfDay(to)}: ${outcome ?? "under way"}`),
      ),
    ),
  ];
  const ticks = ticksOver(first, now, 5).map(({ time, label }) => [
    el("line", { x1: x(time), x2: x(time), y1: 0, y2: height - 16 }),
    el("text", { x: x(time), y: height - 3, "text-anchor": "middle" }, label),
  ]);
  return el(
    "svg.chart.timeline",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "Timeline" },
    el("g", {}, ticks),
    el("g", {}, rows.map(draw)),
  );
}

/**
 * @param {Mind} mind
 * @param {Subject} subject
 */
export function dayTab({ stack, why }, { record, time }) {
  if (!record || record.looking_back) return nothing("Looking back…");
  const first = Math.max(record.since, time - DAY);
  const activities = stintsOf(
    record,
    time,
    ["began", "ended"],
    stack.flatMap(({ activity, goal }) => (activity && activity !== goal ? [activity] : [])),
  );
  const roles = stintsOf(
    record,
    time,
    ["role_taken", "role_left"],
    why.roles.map(({ role }) => role),
  );
  return [
    section("Activities; click one to go back to it", timeline(activities, first, time)),
    roles.size > 0 && section("Roles", timeline(roles, first, time)),
    section("Latest events", eventList(record.events.slice(-60), false)),
  ];
}
