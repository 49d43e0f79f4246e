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
export function playerCard({ name, exits, offers, action }) {
  const ways = exits.map((to, exit) =>
    el("button.lit", { onclick: () => act("exit", { player: name, exit }) }, `Go to ${brief(to)}`),
  );
  const deeds = offers
    .toSorted((a, b) => Number(Boolean(a.obstacle)) - Number(Boolean(b.obstacle)))
    .slice(0, 10)
    .map(({ what, target, obstacle }) =>
      el(
        "button",
        { disabled: Boolean(obstacle), title: obstacle, onclick: () => request(`request ${name} ${what} ${target}`) },
        `${spaced(what)} ${ownName(target)}`,
      ),
    );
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
      : el("div.chips", {}, ways, deeds),
  );
}
