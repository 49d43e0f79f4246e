// What an actor remembers: notable events, what it thinks of people, its last days and its routines.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { link } from "../selection.js";
import { brief, number, spaced, timeOfDay } from "../words.js";
import { byDay, chip, dot, nothing, section, signedMeter, timeLink } from "./parts.js";

const STAYS_SHOWN = 60;
const COMPANY_SHOWN = 6;

/** @param {Episode} episode */
function newsCard({ how, from_ms, fact, told_by = [] }) {
  return el(
    "li.card",
    {},
    el(
      "div.row",
      {},
      timeLink(from_ms),
      chip(how === "saw" ? "was there" : "was told", how === "saw" ? "warm" : "cool"),
    ),
    fact && el("p", {}, fact.says, el("small", {}, ` in ${brief(fact.area)}`)),
    told_by.length > 0 &&
      el(
        "ol.chips.queue",
        {},
        el("li.quiet", {}, "from"),
        told_by.map((teller) => el("li", {}, link(teller))),
      ),
  );
}

/** @param {Episode} episode */
function stay({ from_ms, area, what, with: meetings }) {
  const company = [...new Set(meetings.map(({ actor }) => actor))];
  return el(
    "li",
    {},
    timeLink(from_ms, timeOfDay(from_ms)),
    el(
      "span",
      {},
      what ? `${spaced(what)} in ` : "in ",
      link(area, brief(area)),
      company.slice(0, COMPANY_SHOWN).map((actor, nth) => [nth ? ", " : ", with ", link(actor)]),
      company.length > COMPANY_SHOWN && ` and ${company.length - COMPANY_SHOWN} more`,
    ),
  );
}

/** @param {Recollection} memory */
export function memoryTab({ episodes, opinions, routines }) {
  if (!episodes.length && !routines.length)
    return nothing("Nothing yet. Actors remember their days only in a world with a memory.span.");
  const [news, stays] = [true, false].map((isNews) =>
    episodes.filter(({ fact }) => Boolean(fact) === isNews).reverse(),
  );
  const views = Object.entries(opinions).sort((a, b) => b[1] - a[1]);
  const strongest = Math.max(...views.map(([, opinion]) => Math.abs(opinion)));
  /** @param {[string, number]} view */
  const viewRow = ([name, opinion]) => [
    el("span", {}, link(name)),
    signedMeter(opinion / strongest),
    el("span.figure", {}, number(opinion)),
  ];
  return [
    news.length > 0 && section("Seen and heard", el("ul.cards", {}, news.map(newsCard))),
    views.length > 0 && section("Opinions", el("div.meters", {}, views.map(viewRow))),
    routines.length > 0 &&
      section(
        "Routines",
        el(
          "ul.events",
          {},
          routines.map(({ what, text }) => el("li", {}, dot(colourOf("rule", what)), el("span", {}, text))),
        ),
      ),
    stays.length > 0 &&
      section(
        "Lately",
        el(
          "ol.events",
          {},
          byDay(stays.slice(0, STAYS_SHOWN), ({ from_ms }) => from_ms, stay),
        ),
      ),
  ];
}
