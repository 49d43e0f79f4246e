// The side panel: the heading of what is selected, and its tabs.

import { badge } from "../bars/tree.js";
import { el, show } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { follow, link, select } from "../selection.js";
import { changed, command, kindOf, stale, state } from "../state.js";
import { brief, counted, ownName, spaced } from "../words.js";
import { beliefsTab } from "./beliefs.js";
import { choicesTab } from "./choices.js";
import { dayTab } from "./day.js";
import { goodsTab } from "./goods.js";
import { graphTab } from "./graph.js";
import { memoryTab } from "./memory.js";
import { mindTab } from "./mind.js";
import { chip, eventList, nothing, section } from "./parts.js";
import { membersTab, stalledTab } from "./place.js";
import { playerCard } from "./player.js";
import { plotsTab } from "./plots.js";
import { stateTab } from "./props.js";
import { rumoursTab } from "./rumours.js";

/** @typedef {(subject: Subject) => import("../dom.js").Child} Tab */

/**
 * @template {"mind" | "place" | "state" | "memory" | "rumours" | "plots"} Part
 * @param {Part} part
 * @param {(own: NonNullable<Subject[Part]>, subject: Subject) => import("../dom.js").Child} tab
 * @returns {Tab}
 */
function of(part, tab) {
  return (subject) => subject[part] && tab(subject[part], subject);
}

const [Members, Stalled, State] = [of("place", membersTab), of("place", stalledTab), of("state", stateTab)];
const Rumours = of("rumours", rumoursTab);

/** @type {Record<keyof typeof state.tabs, Record<string, Tab>>} */
const TABS = {
  actor: {
    Mind: of("mind", mindTab),
    Choices: of("mind", choicesTab),
    Graph: of("mind", graphTab),
    Beliefs: of("mind", beliefsTab),
    Day: of("mind", dayTab),
    Memory: of("memory", memoryTab),
    State,
  },
  place: { Members, Goods: goodsTab, Stalled, Rumours, State },
  thing: { State, Goods: goodsTab, Members },
  world: {
    Goods: goodsTab,
    Stalled,
    Members,
    Rumours,
    Plots: of("plots", plotsTab),
    Events: ({ log }) => section("Notable events", eventList(log, true)),
  },
};

/** @param {ThingState} thing */
function heading({ entry, holder, bound_for, detailed, dormant, pinned }) {
  const { name, sort } = entry;
  const level = dormant
    ? "dormant"
    : sort === "area"
      ? detailed
        ? "expanded"
        : "point"
      : detailed
        ? "in full detail"
        : "atomic";
  const toggle = (
    /** @type {Parameters<typeof icon>[0]} */ drawing,
    /** @type {string} */ label,
    /** @type {boolean} */ isOn,
    /** @type {() => unknown} */ onclick,
  ) => el("button", { "aria-pressed": String(isOn), onclick }, icon(drawing), label);
  return [
    el(
      "div.title",
      {},
      badge(entry, level),
      el("h2", { title: name }, ownName(name)),
      sort === "area"
        ? toggle("pin", "Pin", pinned, () => command(`${pinned ? "unpin" : "pin"} ${name}`))
        : toggle("follow", "Follow", state.follows, () => follow(!state.follows)),
      iconButton("close", "Select the whole world", { onclick: () => select(null) }),
    ),
    el(
      "p.about",
      {},
      spaced(kindOf(entry.kind).name || "area"),
      bound_for
        ? [" on the road to ", link(bound_for, bound_for)]
        : holder && [" in ", link(holder, sort === "area" ? holder : brief(holder))],
      chip(level, detailed ? "warm" : "cool"),
    ),
  ];
}

/** @param {Place | null} place */
function worldHeading(place) {
  const { settlements, areas, actors } = state.world.counts;
  const counts = [
    counted(place?.people ?? actors, "actor"),
    counted(areas, "area"),
    counted(settlements, "settlement"),
  ];
  return [el("div.title", {}, el("h2", {}, "The whole world")), el("p.about", {}, counts.join(" · "))];
}

/** @param {Subject} subject */
function sortOf({ state: thing }) {
  if (!thing) return "world";
  if (thing.entry.sort === "area") return "place";
  return thing.entry.sort === "actor" && !kindOf(thing.entry.kind).player ? "actor" : "thing";
}

/** What the server is to add for the tab that is open. */
export function extraWanted() {
  const tab = state.subject && state.tabs[sortOf(state.subject)];
  if (tab === "Rumours") return { tab, tale: state.tale };
  return tab === "Memory" || tab === "Plots" ? { tab } : null;
}

export function drawSubject() {
  const { subject, missing, selected } = state;
  if (missing) {
    const close = iconButton("close", "Select the whole world", { onclick: () => select(null) });
    return show(
      "subject",
      el("header", {}, el("div.title", {}, el("h2", {}, ownName(selected ?? "")), close), nothing(missing)),
    );
  }
  if (!subject) return;
  const sort = sortOf(subject);
  /** @param {string} name */
  const tabButton = (name) => {
    const count = name === "Stalled" ? subject.place?.stalled : 0;
    const onclick = () => {
      changed({ tabs: { ...state.tabs, [sort]: name } });
      stale();
    };
    return el(
      "button",
      { role: "tab", "aria-selected": String(name === state.tabs[sort]), onclick },
      name,
      Boolean(count) && chip(String(count), "bad"),
    );
  };
  show(
    "subject",
    subject.player && playerCard(subject.player),
    el("header", { "data-key": "heading" }, subject.state ? heading(subject.state) : worldHeading(subject.place)),
    el("div.tabs", { role: "tablist", "data-key": "tabs" }, Object.keys(TABS[sort]).map(tabButton)),
    el(
      "div.tab",
      { role: "tabpanel", "data-key": `${subject.name} ${state.tabs[sort]}` },
      TABS[sort][state.tabs[sort]](subject),
    ),
  );
}
