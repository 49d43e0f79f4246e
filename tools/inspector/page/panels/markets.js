// The prices at each market of a place, now and over time.

import { colourAt } from "../colours.js";
import { el } from "../dom.js";
import { link } from "../selection.js";
import { relative, spaced, whole } from "../words.js";
import { chart, curvesOf, windowPicker } from "./chart.js";
import { dot, meter, nothing, section } from "./parts.js";

/**
 * @param {Prices} prices
 * @param {Subject} subject
 */
export function pricesTab({ markets, count }, { record }) {
  if (!count) return nothing("There is no market here.");
  const quotes = markets.flatMap((market) => market.prices.map(([name, price]) => ({ market, name, price })));
  const keys = quotes.map(({ market, name }) => `${market.name}.${name}`);
  const [samples, dearest] = [record?.samples ?? [], Math.max(...quotes.map(({ price }) => price))];
  const curves = curvesOf(samples, "prices", (key) => colourAt(Math.max(keys.indexOf(key), 0)));
  /**
   * @param {(typeof quotes)[0]} quote
   * @param {number} nth
   */
  const row = ({ market, name, price }, nth) =>
    el(
      "li",
      { "data-key": keys[nth] },
      el(
        "div.row",
        {},
        dot(colourAt(nth)),
        el("span.grow", {}, link(market.name), name !== "price" && ` ${spaced(name)}`),
        el("small", {}, market.goods.map(([good, amount]) => `${whole(amount)} ${spaced(good)}`).join(", ")),
        el("span.figure.score", {}, price.toFixed(2)),
      ),
      meter(price / dearest, colourAt(nth)),
    );
  const named = curves.map((curve) => ({ ...curve, name: relative(curve.name) }));
  const times = samples.map(({ time }) => time);
  return [
    curves.length > 0 && [
      windowPicker(),
      section("Prices over time", chart(times, named, { label: "Prices over time", height: 150, legend: false })),
    ],
    section(
      "Prices now, and what each market holds",
      el("ul.quotes", {}, quotes.map(row)),
      count > markets.length &&
        nothing(`And ${whole(count - markets.length)} more. Select a smaller place to see them.`),
    ),
  ];
}
