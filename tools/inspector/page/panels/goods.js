// What a place holds, makes and uses, over time.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { HOUR, number, spaced } from "../words.js";
import { chart, curvesOf, windowPicker } from "./chart.js";
import { dot, nothing, section } from "./parts.js";

/** Rates are averaged over so many samples, or each round of work would be a spike. */
const SMOOTHING = 12;

/**
 * How much has come about by each sample, since the first.
 * @param {Sample[]} samples
 * @param {"made" | "used"} way
 * @param {string} good
 */
function totals(samples, way, good) {
  let total = 0;
  return samples.map((sample, nth) => {
    const before = samples[nth - 1];
    if (before?.epoch === sample.epoch)
      total += Math.max((sample.figures[way]?.[good] ?? 0) - (before.figures[way]?.[good] ?? 0), 0);
    return total;
  });
}

/**
 * @param {number[]} times
 * @param {number[]} sums
 */
function perHour(times, sums) {
  return sums.map((_, nth) => {
    const [from, to] = [Math.max(nth - SMOOTHING / 2, 0), Math.min(nth + SMOOTHING / 2, sums.length - 1)];
    return to > from ? ((sums[to] - sums[from]) * HOUR) / (times[to] - times[from]) : 0;
  });
}

/** @param {Subject} subject */
export function goodsTab({ record }) {
  const samples = record?.samples ?? [];
  const times = samples.map(({ time }) => time);
  const cards = curvesOf(samples, "stocks", (good) => colourOf("good", good)).flatMap((stock) => {
    const [made, used] = [totals(samples, "made", stock.name), totals(samples, "used", stock.name)];
    const [madeInAll, usedInAll] = [made.at(-1) ?? 0, used.at(-1) ?? 0];
    if (!madeInAll && !usedInAll && !stock.values.some(Boolean)) return [];
    const flows = [
      { name: "made an hour", colour: "var(--good)", values: perHour(times, made) },
      { name: "used an hour", colour: "var(--bad)", values: perHour(times, used) },
    ];
    return el(
      "li.card",
      { "data-key": stock.name },
      el(
        "div.row",
        {},
        dot(stock.colour),
        el("b", {}, spaced(stock.name)),
        el("small", {}, `made ${number(madeInAll)} · used ${number(usedInAll)}`),
        el("span.figure.score", {}, number(stock.values.at(-1) ?? 0)),
      ),
      times.length > 1 &&
        chart(times, [stock], { label: `${stock.name} held`, height: 74, legend: false, filled: true }),
      madeInAll + usedInAll > 0 && chart(times, flows, { label: `${stock.name} made and used`, height: 62 }),
    );
  });
  return [
    windowPicker(),
    section(
      "Stocks and production",
      cards.length
        ? el("ul.cards", {}, cards)
        : nothing(record ? "No goods are held, made or used here." : "Looking back…"),
    ),
  ];
}
