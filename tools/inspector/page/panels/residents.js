// Who is in a place, by what they are doing.

import { seek } from "../bars/people.js";
import { badge } from "../bars/tree.js";
import { el } from "../dom.js";
import { personLink } from "../selection.js";
import { kindOf } from "../state.js";
import { counted, spaced, whole } from "../words.js";
import { chip, nothing } from "./parts.js";

/** @param {PersonRow} row */
function resident({ entry, roles, bound_for }) {
  return el(
    "li.row",
    { "data-key": entry.name },
    badge(entry),
    el("span.grow", {}, personLink(entry)),
    bound_for && chip("on the way", "cool"),
    roles.map((role) => chip(spaced(role))),
    el("small", {}, spaced(kindOf(entry.kind).name)),
  );
}

/**
 * @param {PeopleTable} table
 * @param {Subject} subject
 */
export function residentsTab({ count, unlisted, rows, doings }, { name }) {
  const place = name ?? undefined;
  /** @param {PeopleTable["doings"][0]} group */
  const group = ([doing, total]) => {
    const own = rows.filter((row) => row.doing === doing);
    const onclick = () => seek({ place, doing: doing ?? undefined });
    return el(
      "section",
      { "data-key": String(doing) },
      el("h3.row", {}, el("span.grow", {}, spaced(doing ?? "nothing in hand")), el("span.figure", {}, whole(total))),
      el("ul.residents", {}, own.map(resident)),
      total > own.length &&
        el("button.link", { onclick }, `${whole(total - own.length)} ${own.length ? "more" : "in the table"}`),
    );
  };
  return [
    el(
      "p.reason.row",
      {},
      el("span.grow", {}, `${counted(count + unlisted, "actor is", "actors are")} here.`),
      count > 0 && el("button.link", { onclick: () => seek({ place }) }, "Open in the table"),
    ),
    doings.toSorted((a, b) => b[1] - a[1]).map(group),
    unlisted > 0 && nothing(`${whole(unlisted)} of them are dormant or folded, and are not listed.`),
  ];
}
