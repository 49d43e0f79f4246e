// A mind at a glance: its reason, its stack, its needs, its roles and its goals.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { link } from "../selection.js";
import { brief, number, ownName, spaced, whole } from "../words.js";
import { chip, meter, nothing, section } from "./parts.js";

/** @type {Record<string, string>} */
const TONES = { pursued: "warm", blocked: "bad", active: "cool", passed: "cool" };

/** @param {string} name */
function named(name) {
  return el("b", {}, spaced(name));
}

/**
 * Why the actor does what it does, in a few sentences.
 * @param {Mind} mind
 * @param {ThingState | null} body
 */
function reason({ stack, why }, body) {
  const top = stack.at(-1);
  const blocked = why.goals.find((goal) => goal.state === "blocked" && goal.why);
  const blockage = blocked && [" ", named(blocked.goal), ` is blocked: ${brief(blocked.why ?? "")}.`];
  if (body?.dormant) return "Its settlement is dormant, so it is as it was when that began.";
  if (!top)
    return [
      why.goals.some((goal) => goal.state === "passed") ? "Waiting on a specialist." : "Nothing to do.",
      blockage,
    ];
  const chosen = why.alternatives.find((alternative) => alternative.chosen);
  const rival = why.alternatives.find((alternative) => alternative.goal !== chosen?.goal);
  const doing =
    top.activity && top.activity !== top.goal
      ? ["Doing ", named(top.activity), ", for the goal ", named(top.goal)]
      : ["Seeing to ", named(top.goal)];
  const contest = rival
    ? [
        `, ${chosen && chosen.score >= rival.score ? "ahead of" : "and is being finished before"} `,
        named(rival.activity ?? rival.goal),
        ` at ${number(rival.score)}.`,
      ]
    : ", and no other goal has a way.";
  return [
    top.cleaning_up && "Cleaning up. ",
    doing,
    top.holder && [", as ", named(top.holder.role)],
    ".",
    chosen && [` It scores ${number(chosen.score)}`, contest],
    blockage,
  ];
}

/** @param {RoleHeld} held */
function geniusOf({ specialist }) {
  const [site, name] = specialist.split(":");
  return [spaced(name), " of ", link(site, brief(site))];
}

/** @param {Mind["stack"]} stack */
function ladder(stack) {
  /**
   * @param {Mind["stack"][0]} rung
   * @param {number} nth
   */
  const item = ({ goal, activity, site, holder, cleaning_up }, nth) => {
    const isNewGenius = nth === 0 || stack[nth - 1].holder?.specialist !== holder?.specialist;
    return el(
      "li",
      { style: `border-color: ${colourOf("genius", holder?.specialist.split(":")[1] ?? "")}` },
      isNewGenius && el("small", {}, holder ? geniusOf(holder) : "basic genius"),
      el(
        "div",
        {},
        named(goal),
        activity && [" by ", spaced(activity)],
        site && [" at ", link(site, brief(site))],
        cleaning_up && chip("cleaning up"),
      ),
    );
  };
  return stack.length ? el("ol.ladder", {}, stack.map(item)) : nothing("Empty.");
}

/** @param {PropState[]} props */
function needs(props) {
  /** @param {PropState} prop */
  const row = ({ name, value, min, max, per_hour }) => [
    el("span", { title: `${per_hour > 0 ? "+" : ""}${number(per_hour)} an hour` }, spaced(name)),
    min !== null && max !== null ? meter((Number(value) - min) / (max - min), colourOf("need", name)) : el("span"),
    el("span.figure", {}, number(Number(value))),
  ];
  return el("div.meters", {}, props.map(row));
}

/** @param {Mind["why"]["goals"]} goals */
function goalList(goals) {
  const isLive = (/** @type {(typeof goals)[0]} */ { state }) => !["inactive", "satisfied", "done"].includes(state);
  /** @param {(typeof goals)[0]} goal */
  const item = ({ goal, priority, role, state, why }) =>
    el(
      "li",
      {},
      el("span", {}, spaced(goal), role && el("small", {}, ` as ${spaced(role)}`)),
      chip(state, TONES[state]),
      el("span.figure", { title: "priority" }, number(priority)),
      why && el("p.cause", {}, brief(why)),
    );
  const resting = goals.filter((goal) => !isLive(goal));
  return [
    el("ul.goals", {}, goals.filter(isLive).map(item)),
    resting.length > 0 &&
      el("details", {}, el("summary", {}, `${resting.length} at rest`), el("ul.goals", {}, resting.map(item))),
  ];
}

/**
 * @param {Mind} mind
 * @param {Subject} subject
 */
export function mindTab(mind, { state: body }) {
  const { roles, plan, goals, profiles } = mind.why;
  const drifting = body?.props.filter((prop) => prop.per_hour !== 0) ?? [];
  const carried = [
    ...(body?.contents ?? []).map(({ name }) => link(name)),
    ...(body?.goods ?? []).map(({ name, amount }) => chip(`${whole(amount)} ${spaced(name)}`)),
  ];
  return [
    el("p.reason", { "data-key": "reason" }, reason(mind, body)),
    section("Stack", ladder(mind.stack)),
    plan.length > 0 &&
      section(
        "Plan",
        el(
          "ol.plan",
          {},
          plan
            .slice(0, 12)
            .map((step, nth) => el("li", {}, brief(step), nth === 0 && body?.action && meter(body.action.progress))),
        ),
      ),
    drifting.length > 0 && section("Needs", needs(drifting)),
    roles.length > 0 &&
      section(
        "Roles",
        el(
          "ul.plain",
          {},
          roles.map((held) =>
            el("li", {}, named(held.role), " under ", geniusOf(held), held.slot && `, on ${ownName(held.slot)}`),
          ),
        ),
      ),
    carried.length > 0 && section("Carries", el("p.chips", {}, carried)),
    section("Goals", goalList(goals)),
    profiles.length > 0 &&
      section(
        "Character",
        el(
          "p.chips",
          {},
          profiles.map((profile) => chip(spaced(profile))),
        ),
      ),
  ];
}
