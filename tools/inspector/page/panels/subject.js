// The side panel: the heading of what is selected, and its tabs.

import { badge } from "../bars/tree.js";
import { el, show } from "../dom.js";
import { focusOn, rove } from "../focus.js";
import { icon, iconButton } from "../icons.js";
import { follow, link, select } from "../selection.js";
import { askAnew, command, kindOf, state } from "../state.js";
import { calling, counted, dueAt, ownName, spaced } from "../words.js";
import { beliefsTab } from "./beliefs.js";
import { choicesTab } from "./choices.js";
import { dayTab } from "./day.js";
import { familyTab } from "./family.js";
import { goodsTab } from "./goods.js";
import { graphTab } from "./graph.js";
import { historyTab } from "./history.js";
import { pricesTab } from "./markets.js";
import { memoryTab } from "./memory.js";
import { mindTab } from "./mind.js";
import { chip, eventList, nothing, section } from "./parts.js";
import { membersTab, stalledTab } from "./place.js";
import { playerCard } from "./player.js";
import { plotsTab } from "./plots.js";
import { sharedTab, stateTab } from "./props.js";
import { residentsTab } from "./residents.js";
import { rumoursTab } from "./rumours.js";

/** @typedef {(subject: Subject) => import("../dom.js").Child} Tab */
/** @typedef {keyof typeof state.tabs} SortOfSubject */

const TIES_OF_KIN = ["spouse", "mother", "father", "parent"];

/**
 * @template {keyof Subject} Part
 * @param {Part} part
 * @param {(own: NonNullable<Subject[Part]>, subject: Subject) => import("../dom.js").Child} tab
 * @returns {Tab}
 */
function of(part, tab) {
  return (subject) => (subject[part] ? tab(subject[part], subject) : null);
}

/** @type {Record<string, Tab>} */
const TABS = {
  Mind: of("mind", mindTab),
  Choices: of("mind", choicesTab),
  Graph: of("mind", graphTab),
  Beliefs: of("mind", beliefsTab),
  Day: of("mind", dayTab),
  Memory: of("memory", memoryTab),
  Family: of("family", familyTab),
  State: of("state", stateTab),
  People: of("people", residentsTab),
  Members: of("place", membersTab),
  Goods: of("place", goodsTab),
  Prices: of("prices", pricesTab),
  Stalled: of("place", stalledTab),
  Rumours: of("rumours", rumoursTab),
  History: of("history", historyTab),
  Plots: of("plots", plotsTab),
  Shared: of("shared", sharedTab),
  Events: ({ log }) => section("The latest events", eventList(log, true)),
};

/** @type {Record<SortOfSubject, string[]>} */
const TABS_OF = {
  actor: ["Mind", "Choices", "Graph", "Beliefs", "Day", "Memory", "Family", "Plots", "State"],
  place: ["People", "Members", "Goods", "Prices", "Stalled", "History", "Rumours", "Plots", "Shared", "State"],
  thing: ["State", "Goods", "Members"],
  world: ["Goods", "Prices", "Stalled", "Members", "History", "Rumours", "Plots", "Shared", "Events"],
};

/**
 * Without those that could show nothing in this world.
 * @param {Subject} subject
 */
function tabsOf(subject) {
  const [{ has_prices, has_plots, has_shared, rules }, thing] = [state.world, subject.state];
  /** @type {Record<string, unknown>} */
  const isOfUse = {
    Prices: has_prices,
    Plots: has_plots,
    History: rules.notables.length,
    Rumours: rules.notables.length,
    Shared: has_shared && (!thing || thing.is_region),
    Family: thing && kindOf(thing.entry.kind).props.some((prop) => TIES_OF_KIN.includes(prop)),
  };
  return TABS_OF[sortOf(subject)].filter((name) => !(name in isOfUse) || isOfUse[name]);
}

export function tabShown() {
  if (!state.subject) return undefined;
  const [tabs, wanted] = [tabsOf(state.subject), state.tabs[sortOf(state.subject)]];
  return tabs.includes(wanted) ? wanted : tabs[0];
}

/**
 * @param {string} name
 * @param {string[]} sorts of subject, for each of which it is to be the open one if that has it
 */
export function openTab(name, sorts = Object.keys(TABS_OF)) {
  const own = Object.entries(TABS_OF).filter(([sort, names]) => sorts.includes(sort) && names.includes(name));
  askAnew({ tabs: { ...state.tabs, ...Object.fromEntries(own.map(([sort]) => [sort, name])) } });
}

/** @param {number} nth */
export function openNthTab(nth) {
  const name = state.subject && tabsOf(state.subject)[nth];
  if (!state.subject || !name) return;
  openTab(name, [sortOf(state.subject)]);
  focusOn("subject");
}

/**
 * @param {ThingState} thing
 * @param {number} now
 */
function heading({ entry, holder, bound_for, arrives, detailed, dormant, pinned }, now) {
  const [{ name, sort }, [called, whence]] = [entry, calling(entry, null)];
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
      el("h2", { title: name }, called, whence && el("small.whence", {}, whence)),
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
        ? [" on the road to ", link(bound_for), arrives !== null && `, arriving ${dueAt(arrives, now)}`]
        : holder && [" in ", link(holder)],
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

/**
 * @param {Subject} subject
 * @returns {SortOfSubject}
 */
function sortOf({ state: thing }) {
  if (!thing) return "world";
  if (thing.entry.sort === "area") return "place";
  return thing.entry.sort === "actor" && !kindOf(thing.entry.kind).player ? "actor" : "thing";
}

/** What the server is to add for the tab that is open. */
export function extraWanted() {
  const [tab, { tale, plot, only, rows: shown }] = [tabShown() ?? "", state];
  /** @type {Record<string, object>} */
  const details = {
    Rumours: { tale },
    Plots: { plot, shown },
    History: { only, shown },
    Memory: {},
    Family: {},
    People: {},
    Prices: {},
    Shared: {},
  };
  return tab in details ? { tab, ...details[tab] } : null;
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
  const [tabs, shown = ""] = [tabsOf(subject), tabShown()];
  // Until the answer has come, it is not known of which sort the new selection is.
  const sorts = subject.name === selected ? [sortOf(subject)] : undefined;
  /** @param {string} name */
  const tabButton = (name) => {
    const { stalled = 0, blocked = 0 } = (name === "Stalled" && subject.place) || {};
    const isShown = name === shown;
    return el(
      "button",
      {
        role: "tab",
        "aria-selected": String(isShown),
        tabindex: isShown ? 0 : -1,
        onclick: () => openTab(name, sorts),
      },
      name,
      stalled + blocked > 0 && chip(String(stalled + blocked), stalled ? "bad" : ""),
    );
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => rove(event, "button")?.click();
  const columns = tabs.length > 5 ? Math.ceil(tabs.length / 2) : 0;
  show(
    "subject",
    subject.player && playerCard(subject.player),
    el(
      "header",
      { "data-key": "heading" },
      subject.state ? heading(subject.state, subject.time) : worldHeading(subject.place),
    ),
    el(
      "div.tabs",
      {
        role: "tablist",
        "data-key": "tabs",
        onkeydown,
        class: columns > 0 && "two-rows",
        style: `--columns: ${columns}`,
      },
      tabs.map(tabButton),
    ),
    el("div.tab", { role: "tabpanel", "data-key": `${subject.name} ${shown}` }, TABS[shown](subject)),
  );
}
