// An actor's alternatives: how each motivation bends them now, and how their scores have gone.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { brief, number, spaced } from "../words.js";
import { chart, curvesOf, windowPicker } from "./chart.js";
import { chip, dot, meter, nothing, section, signedMeter } from "./parts.js";

const ALTERNATIVES_SHOWN = 12;

/**
 * A factor is a bar from the middle, to the right if it raises the score. Its length is the logarithm's.
 * @param {[string, number]} factor
 */
function factorRow([name, factor]) {
  return [
    el("span", {}, spaced(name)),
    signedMeter(Math.log2(factor) / 2),
    el("span.figure", {}, `×${number(factor)}`),
  ];
}

/**
 * @param {Alternative} alternative
 * @param {number} best
 */
function card({ goal, activity, chosen, steps, factors, score }, best) {
  const { priority, ...motivations } = factors;
  const isNeutral = (/** @type {[string, number]} */ [, factor]) => Math.abs(factor - 1) < 0.005;
  const [all, colour] = [Object.entries(motivations), colourOf("rule", activity ?? goal)];
  const neutral = all.filter(isNeutral).map(([name]) => spaced(name));
  return el(
    "li.card",
    { class: chosen && "chosen" },
    el(
      "div.row",
      {},
      dot(colour),
      el("b", {}, spaced(activity ?? goal)),
      chosen && chip("chosen", "warm"),
      el("span.figure.score", {}, number(score)),
    ),
    meter(score / best, colour),
    el("p.quiet", {}, activity && `For ${spaced(goal)}: `, brief(steps.join(" → "))),
    el(
      "div.meters",
      {},
      [el("span", {}, "priority"), el("span"), el("span.figure", {}, number(priority))],
      all.filter((factor) => !isNeutral(factor)).map(factorRow),
      neutral.length > 0 && [
        el("span.quiet", { title: neutral.join(", ") }, `${neutral.length} others`),
        el("span"),
        el("span.figure.quiet", {}, "×1"),
      ],
    ),
  );
}

/**
 * @param {Mind} mind
 * @param {Subject} subject
 */
export function choicesTab({ why: { alternatives } }, { record }) {
  const samples = record?.samples ?? [];
  const times = samples.map((sample) => sample.time);
  const scores = curvesOf(samples, "scores", (name) => colourOf("rule", name)).map((curve) => ({
    ...curve,
    bold: samples.map((sample) => sample.chosen === curve.name),
  }));
  const needs = curvesOf(samples, "needs", (name) => colourOf("need", name));
  const cards = alternatives
    .slice(0, ALTERNATIVES_SHOWN)
    .map((alternative) => card(alternative, alternatives[0].score));
  return [
    windowPicker(),
    section(
      "Scores over time; the chosen one is bold",
      chart(times, scores, { label: "Scores over time", height: 170, mayBeLog: true }),
    ),
    section(
      "Alternatives now",
      cards.length ? el("ul.cards", {}, cards) : nothing("No active goal has a way forward."),
    ),
    needs.length > 0 && section("Needs over time", chart(times, needs, { label: "Needs over time", height: 110 })),
  ];
}
