// The player's card: where it can go, and what it can do where it stands.

import { el } from "../dom.js";
import { act, changed, command, state } from "../state.js";
import { brief, ownName, spaced } from "../words.js";
import { meter } from "./parts.js";

/**
 * An interaction takes time, so time is let pass.
 * @param {string} line
 */
async function request(line) {
  if ((await command(line)) && state.scene?.clock.mode === "paused") act("play");
}

/** @param {string} player */
async function leave(player) {
  if (await command(`do remove ${player}`))
    changed({ player: null, follows: false, selected: state.selected === player ? null : state.selected });
}

/** @param {PlayerChoices} choices */
export function playerCard({ name, exits, offers, vacancies, roles, action }) {
  const ways = exits.map((to, exit) =>
    el("button.lit", { onclick: () => act("exit", { player: name, exit }) }, `Go to ${brief(to)}`),
  );
  const [open, barred] = [false, true].map((is) => offers.filter(({ obstacle }) => Boolean(obstacle) === is));
  const deed = (/** @type {PlayerChoices["offers"][0]} */ { what, target }) => `${spaced(what)} ${ownName(target)}`;
  const deeds = open.map((offer) =>
    el("button", { onclick: () => request(`request ${name} ${offer.what} ${offer.target}`) }, deed(offer)),
  );
  const posts = [
    vacancies.map(({ role, site }) =>
      el(
        "button",
        { onclick: () => command(`join ${name} ${role} at ${site}`) },
        `be ${spaced(role)} at ${ownName(site)}`,
      ),
    ),
    roles.map((role) => el("button", { onclick: () => command(`quit ${name} ${role}`) }, `stop being ${spaced(role)}`)),
  ];
  const reasons = barred.map((offer) => el("li", {}, deed(offer), el("small", {}, `: ${brief(offer.obstacle ?? "")}`)));
  return el(
    "div.player",
    { "data-key": "player" },
    el(
      "div.row",
      {},
      el("b", {}, "You are the player"),
      el("small", {}, "Arrows walk"),
      el("button", { onclick: () => leave(name) }, "Leave"),
    ),
    action?.what
      ? el(
          "div.row",
          {},
          spaced(action.what),
          meter(action.progress),
          el("button", { onclick: () => command(`cancel ${name}`) }, "Stop"),
        )
      : el("div.chips", {}, ways, deeds, posts),
    barred.length > 0 &&
      el("details", {}, el("summary", {}, `${barred.length} that it cannot do now`), el("ul", {}, reasons)),
  );
}
