// A family's tree, from the earliest ancestor who is known.

import { el } from "../dom.js";
import { personLink } from "../selection.js";
import { state } from "../state.js";
import { calling, spaced } from "../words.js";
import { nothing, section } from "./parts.js";

/** @param {Kinsman} who */
function kinsman(who) {
  const [called, whence] = calling(who);
  const facts = who.kind ? [spaced(who.kind), who.age !== null && `, ${Math.floor(who.age)}`] : "dead";
  return el(
    "div.kinsman",
    { class: who.name === state.selected ? "chosen" : !who.kind && "dead" },
    el("div", {}, who.kind ? personLink(who) : [called, el("small.whence", {}, whence)]),
    el("small", {}, facts),
  );
}

/**
 * @param {Household} household
 * @returns {Element}
 */
function branch({ head, spouse, children }) {
  return el(
    "li",
    { "data-key": head.name },
    el("div.couple", {}, kinsman(head), spouse && [el("span.wed", { title: "is married to" }), kinsman(spouse)]),
    children.length > 0 && el("ul", {}, children.map(branch)),
  );
}

/** @param {Household} family */
export function familyTab(family) {
  if (!family.spouse && !family.children.length) return nothing("No spouse, parent or child is known.");
  return [
    section("From the earliest ancestor who is known", el("ul.lineage.family", {}, branch(family))),
    nothing("Children are under the couple that one of their parents is in now. Select a spouse to see that side."),
  ];
}
