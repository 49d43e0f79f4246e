// What a place holds, makes and uses, over time.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { HOUR, moment, spaced, whole } from "../words.js";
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
    const to = Math.min(Math.max(nth + SMOOTHING / 2, SMOOTHING), sums.length - 1);
    const from = Math.max(to - SMOOTHING, 0);
    return times[to] > times[from] ? ((sums[to] - sums[from]) * HOUR) / (times[to] - times[from]) : 0;
  });
}

/**
 * @param {Place} place
 * @param {Subject} subject
 */
export function goodsTab({ has_ledger }, { record }) {
  const samples = record?.samples ?? [];
  const [times, present] = [samples.map(({ time }) => time), samples.at(-1)?.figures];
  const isKnown = has_ledger || !record?.looking_back;
  const cards = curvesOf(samples, "stocks", (good) => colourOf("good", good)).flatMap((stock) => {
    const [made, used] = [totals(samples, "made", stock.name), totals(samples, "used", stock.name)];
    const lately = [made.at(-1) ?? 0, used.at(-1) ?? 0];
    const sums = has_ledger ? [present?.made?.[stock.name] ?? 0, present?.used?.[stock.name] ?? 0] : lately;
    if (!sums.some(Boolean) && !stock.values.some(Boolean)) return [];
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
        isKnown && el("small", {}, `made ${whole(sums[0])} · used ${whole(sums[1])}`),
        el("span.figure.score", {}, whole(stock.values.at(-1) ?? 0)),
      ),
      times.at(-1) !== times[0] &&
        chart(times, [stock], { label: `${stock.name} held`, height: 74, legend: false, filled: true }),
      lately.some(Boolean) && chart(times, flows, { label: `${stock.name} made and used`, height: 62 }),
    );
  });
  const since = has_ledger ? "since the world began" : `by work here since ${moment(times[0] ?? 0)}`;
  return [
    windowPicker(),
    section(
      "What is held now",
      cards.length > 0 && el("p.quiet.lead", {}, isKnown ? `With what was made and used ${since}.` : "Looking back…"),
      cards.length
        ? el("ul.cards", {}, cards)
        : nothing(record && isKnown ? "No goods are held, made or used here." : "Looking back…"),
    ),
  ];
}
