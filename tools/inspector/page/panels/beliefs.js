// What an actor believes, against what is so. The map shows the same while this tab is open.

import { el } from "../dom.js";
import { link } from "../selection.js";
import { brief, span } from "../words.js";
import { meter, nothing, section } from "./parts.js";

/**
 * @param {Belief} belief
 * @param {string} [truth] if it is wrong
 */
function item({ thing, about, value, source, age_ms, confidence }, truth) {
  return el(
    "li",
    {},
    el(
      "div.row",
      {},
      el("span", {}, link(thing, brief(thing)), about !== "place" && `.${about}`),
      el("small", {}, source === "remembered" ? `seen ${span(age_ms)} ago` : source),
      el("span.confidence", { title: `confidence ${Math.round(confidence * 100)}%` }, meter(confidence, "var(--cool)")),
    ),
    el(
      "p",
      {},
      el("span", { class: truth !== undefined && "wrong" }, brief(value)),
      truth !== undefined && [el("span.quiet", {}, " but really "), brief(truth)],
    ),
  );
}

/** @param {Mind} mind */
export function beliefsTab({ compared, wrong, why }) {
  const mistaken = compared.filter(({ right }) => !right);
  const [assumed, remembered] = [true, false].map((is) =>
    mistaken.filter(({ belief }) => (belief.source === "assumed") === is),
  );
  const list = (/** @type {typeof compared} */ all) =>
    el(
      "ul.beliefs",
      {},
      all.map(({ belief, truth }) => item(belief, truth)),
    );
  const truthOf = (/** @type {Belief} */ { thing, about }) =>
    mistaken.find(({ belief }) => belief.thing === thing && belief.about === about)?.truth;
  return [
    el(
      "p.quiet",
      {},
      "On the map, a red ring is where it wrongly takes something to be, with a line to the truth. A green ring is right.",
    ),
    section(
      "What its plan rests on",
      why.beliefs.length
        ? el(
            "ul.beliefs",
            {},
            why.beliefs.map((belief) => item(belief, truthOf(belief))),
          )
        : nothing("Only on itself and the furniture."),
    ),
    section("What it remembers wrongly", remembered.length ? list(remembered) : nothing("Nothing.")),
    wrong > remembered.length &&
      el(
        "details",
        {},
        el("summary", {}, `${wrong - remembered.length} more that it has never seen change`),
        list(assumed),
      ),
  ];
}
