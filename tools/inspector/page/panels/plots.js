// A plot in words: how it stands or has ended, what is due when, who plays in it, and each of its instances.

import { el } from "../dom.js";
import { link } from "../selection.js";
import { askAnew } from "../state.js";
import { counted, dueAt, spaced, spelt, whole } from "../words.js";
import { net } from "./net.js";
import { nothing, section, showMore, timeLink } from "./parts.js";

/** @param {string[]} names */
function listed(names) {
  return names.map((name, nth) => [nth > 0 && " and ", el("b", {}, spaced(name))]);
}

/**
 * How a run stands, or how it came to its end.
 * @param {PlotRun} run
 */
function standing({ state: { places, waiting, failure }, last_fired }) {
  const held = Object.keys(places).filter((place) => !(failure && place === "failed"));
  const last = last_fired && [listed([last_fired.transition]), " on ", timeLink(last_fired.time)];
  if (failure && "failed" in places) return [`It failed: ${failure}.`, last && [" Its last step was ", last, "."]];
  if (!Object.keys(waiting).length)
    return ["It ended", last && [" with ", last], held.length > 0 && [", at the stage ", listed(held)], "."];
  return [
    held.length ? ["It is at the stage ", listed(held)] : "It is in the middle of a scene",
    last ? [", after ", last, "."] : ", and has taken no step yet.",
    failure && ` It failed once: ${failure}.`,
  ];
}

/**
 * Each transition that has its tokens, with what it waits for.
 * @param {PlotRun} run
 * @param {Plot} plot
 * @param {number} now
 */
function prospects({ state: { waiting }, due, gatherings }, plot, now) {
  const item = (/** @type {string} */ name) => {
    const [scene, ripe] = [gatherings, due].map((all) => all.find(({ transition }) => transition === name));
    const others = plot.state.transitions[name].waits.filter((wait) => !wait.startsWith("after "));
    const when = scene
      ? [
          "is gathering its cast at ",
          link(scene.site ?? ""),
          `, and must start ${dueAt(scene.time, now)} at the latest`,
        ]
      : ripe
        ? `is due ${dueAt(ripe.time, now)}${others.length ? " at the earliest" : ""}`
        : others.length
          ? "is waiting for its moment"
          : "is about to happen";
    return el(
      "li",
      {},
      listed([name]),
      " ",
      when,
      !scene && others.length > 0 && el("p.awaited", {}, `Only ${others.join(", ")}.`),
    );
  };
  const timeOf = (/** @type {string} */ name) =>
    [...gatherings, ...due].find(({ transition }) => transition === name)?.time ?? Number.MAX_VALUE;
  const names = Object.keys(waiting).sort((a, b) => timeOf(a) - timeOf(b));
  return names.length > 0 && el("ul.prospects", {}, names.map(item));
}

/** @param {PlotRun["state"]} run */
function castOf({ cast, values }) {
  /** @type {(name: string, items: import("../dom.js").Child[]) => Element} */
  const roster = (name, items) =>
    el(
      "div.roster",
      {},
      el("span", {}, spaced(name)),
      el(
        "ol.chips",
        {},
        items.map((item) => el("li", {}, item)),
      ),
    );
  return [
    ...Object.entries(cast)
      .filter(([part]) => part !== "site")
      .map(([part, players]) =>
        roster(
          part,
          players.map((player) => link(player)),
        ),
      ),
    ...Object.entries(values).map(([name, value]) => roster(name, [spelt(value)])),
  ];
}

/**
 * @param {Plot} plot
 * @param {number} now
 */
function theOnlyRun(plot, now) {
  return plot.runs.map((run) => {
    const [next, cast] = [prospects(run, plot, now), castOf(run.state)];
    return [el("p.reason", {}, standing(run)), next && section("Next", next), cast.length > 0 && section("Cast", cast)];
  });
}

/**
 * @param {Plot} plot
 * @param {number} now
 */
function instances(plot, now) {
  const { places, transitions, ended = 0, turned_away = 0, failure } = plot.state;
  const isFinal = (/** @type {string} */ place) => !Object.values(transitions).some(({ from }) => from.includes(place));
  const endings = Object.entries(places).filter(([place, tokens]) => tokens > 0 && isFinal(place));
  /** @param {PlotRun} run */
  const card = (run) => {
    const { site, number } = run.state;
    return el(
      "li.card.instance",
      { "data-key": `${site} ${number}` },
      el("div.row", {}, site && link(site), number !== null && el("b", {}, `number ${number}`)),
      el("p", {}, standing(run)),
      prospects(run, plot, now),
      castOf(run.state),
    );
  };
  return {
    summary: el(
      "p.reason",
      {},
      `It has ${counted(plot.count, "instance")}.`,
      ended > 0 && ` ${counted(ended, "other has", "others have")} ended`,
      ended > 0 && [endings.map(([place, tokens]) => [`, ${whole(tokens)} in `, listed([place])]), "."],
      turned_away > 0 && ` ${counted(turned_away, "was", "were")} not opened, since too many were.`,
      failure && ` The last failure: ${failure}.`,
    ),
    list:
      plot.count > 0 &&
      section(
        "Instances, the soonest first",
        el("ul.cards", {}, plot.runs.map(card)),
        plot.count > plot.runs.length && showMore(),
      ),
  };
}

/**
 * @param {Plots} plots
 * @param {Subject} subject
 */
export function plotsTab({ all, chosen }, { time }) {
  if (!chosen) return nothing("No plot runs here.");
  const picker = el(
    "select",
    { "aria-label": "Plot", value: chosen.name, onchange: (event) => askAnew({ plot: event.target.value }) },
    all.map(({ name, running }) =>
      el("option", { value: name }, spaced(name), running !== null && ` · ${counted(running, "instance")}`),
    ),
  );
  const { summary, list } = chosen.has_instances
    ? instances(chosen, time)
    : { summary: theOnlyRun(chosen, time), list: null };
  return [picker, summary, section("The net", net(chosen)), list];
}
