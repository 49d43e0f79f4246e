// A place's specialists with their members and queues, and everybody in it who is getting nowhere.

import { colourOf } from "../colours.js";
import { el } from "../dom.js";
import { link } from "../selection.js";
import { brief, counted, ownName, spaced, span } from "../words.js";
import { chart, curvesOf, windowPicker } from "./chart.js";
import { chip, dot, nothing, section } from "./parts.js";

/** @param {Post} post */
function postCard({ name, site, open, roles }) {
  /** @param {Post["roles"][0]} role */
  const roster = ({ name, is_line, count, members }) =>
    el(
      "div.roster",
      {},
      el("span", {}, dot(colourOf("rule", name)), spaced(name)),
      el(
        "ol.chips",
        { class: is_line && "queue" },
        members.map((member) =>
          el("li", {}, link(member.name), member.slot && el("small", {}, ` ${ownName(member.slot)}`)),
        ),
        count > members.length && el("li.quiet", {}, `${count - members.length} more`),
        count === 0 && el("li.quiet", {}, "nobody"),
      ),
    );
  return el(
    "li.card",
    {},
    el(
      "div.row",
      {},
      el("b", {}, spaced(name)),
      el("span", {}, link(site)),
      chip(open ? "open" : "closed", open ? "good" : ""),
    ),
    roles.map(roster),
  );
}

/**
 * @param {Place} place
 * @param {Subject} subject
 */
export function membersTab({ people, posts, lists_posts, more_posts }, { record, state }) {
  const samples = record?.samples ?? [];
  const curves = curvesOf(samples, "members", (name) => colourOf("rule", name)).map((curve) => ({
    ...curve,
    values: curve.values.map((value) => value ?? 0),
  }));
  const listing = posts.length
    ? el("ul.cards", {}, posts.map(postCard))
    : nothing(lists_posts ? "There are none here." : "Select a settlement to see its specialists.");
  return [
    state?.entry.sort === "area" && el("p.reason", {}, `${counted(people, "actor is", "actors are")} here.`),
    posts.length > 0 && [
      windowPicker(),
      section(
        "Members and queues over time",
        chart(
          samples.map(({ time }) => time),
          curves,
          { label: "Members over time" },
        ),
      ),
    ],
    section(
      "Specialists",
      listing,
      more_posts > 0 && nothing(`And ${more_posts} more. Select a smaller place to see them.`),
    ),
  ];
}

/** @param {Blockage} blockage */
function blockageRow({ actor, goal, why, stalled, resting, stuck_for }) {
  const lasted = stuck_for > 0 && `No way for ${span(stuck_for)} in which it was wanted. `;
  return el(
    "li",
    {},
    el("span", {}, link(actor)),
    chip(spaced(goal), stalled ? "bad" : ""),
    el("p.cause", {}, brief(why ?? "")),
    el("p.awaited", {}, lasted, resting && "It is not wanted just now, and will be tried again when it is."),
  );
}

/** @param {Place} place */
export function stalledTab({ blockages, stalled, blocked }) {
  /**
   * @param {string} title
   * @param {boolean} areStalled
   * @param {number} count
   */
  const list = (title, areStalled, count) => {
    const shown = blockages.filter((blockage) => blockage.stalled === areStalled);
    const more =
      count > shown.length && nothing(`And ${count - shown.length} more. Select a smaller place to see them.`);
    return count > 0 && section(title, el("ul.goals", {}, shown.map(blockageRow)), more);
  };
  return [
    stalled + blocked === 0 && nothing("Nobody is stalled or blocked."),
    list("Stalled: no way forward for a day", true, stalled),
    list("Blocked", false, blocked),
  ];
}
