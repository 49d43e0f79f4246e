// What drops down from the bar at the top.

import { el, form } from "../dom.js";
import { KEYS } from "../keys.js";
import { select } from "../selection.js";
import { act, changed, command, notify, state } from "../state.js";
import { ownName } from "../words.js";
import { mistakeCard } from "./notices.js";

/** @param {Clock["breaks"]} breaks */
function breakpoints(breaks) {
  const set = (/** @type {Partial<Clock["breaks"]>} */ changes) => act("break_when", { ...breaks, ...changes });
  const about = breaks.about ?? state.selected;
  /**
   * @param {string} label
   * @param {string | null} who
   */
  const box = (label, who) => {
    const checked = breaks.blocked && breaks.about === who;
    const onchange = () => set({ blocked: !checked, about: checked ? null : who });
    return el("label.check", { "data-key": String(who) }, el("input", { type: "checkbox", checked, onchange }), label);
  };
  return [
    el("h3", {}, "Pause when this becomes true"),
    form(
      "form.row",
      async ({ condition }, sent) => (await set({ condition })) === null && sent.reset(),
      el("input.code", {
        name: "condition",
        "aria-label": "Condition",
        placeholder: `${state.selected ?? "anna"}.hunger > 60`,
      }),
      el("button", {}, "Set"),
    ),
    breaks.condition &&
      el(
        "p.row",
        { "data-key": "set" },
        el("code", {}, breaks.condition),
        el("button", { onclick: () => set({ condition: null }) }, "Clear"),
      ),
    box("Pause when anybody is blocked", null),
    about && box(`Only for ${ownName(about)}`, about),
  ];
}

function commandLine() {
  /** @type {Parameters<typeof form>[1]} */
  const send = async ({ line }, sent) => {
    const done = await command(line);
    if (!done) return;
    sent.reset();
    notify("good", "Done", line);
    if (done.spawned) select(done.spawned);
  };
  const example = `do make 5 ${state.world.goods[0] ?? "stone"} in ${state.selected ?? "cart"}`;
  return [
    el("h3", {}, "Any line of a script, without its time"),
    form(
      "form.row",
      send,
      el("input.code", { name: "line", "aria-label": "Command", placeholder: example }),
      el("button", {}, "Do it"),
    ),
    el("p.quiet", {}, "For example do, observe, pin, detail, spawn, teleport, suspend or block."),
  ];
}

function help() {
  const keys = Object.entries(KEYS).map(([key, { does }]) => [key === " " ? "Space" : key, does]);
  const others = [
    ["Arrows", "pan, or walk as the player"],
    ["Enter", "take the path that the player is on"],
    ["Ctrl Z", "undo an edit to the files"],
  ];
  return el(
    "dl.keys",
    {},
    [...keys, ...others].map(([key, does]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, does)]),
  );
}

/** @type {typeof state.popover} */
let focused = null;

/** @param {NonNullable<typeof state.popover>} name */
export function popover(name) {
  const { clock, files } = /** @type {Scene} */ (state.scene);
  if (focused !== name || !document.querySelector(".popover")) {
    queueMicrotask(() => /** @type {HTMLElement | null} */ (document.querySelector(".popover input"))?.focus());
  }
  focused = name;
  const contents = {
    breaks: () => breakpoints(clock.breaks),
    command: commandLine,
    warnings: () => files.warnings.map(mistakeCard),
    help,
  };
  return el("div.popover", {}, contents[name]());
}

addEventListener("pointerdown", (event) => {
  if (state.popover && !(/** @type {Element} */ (event.target).closest(".anchor"))) changed({ popover: null });
});
