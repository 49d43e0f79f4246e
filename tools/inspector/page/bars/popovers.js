// What drops down from the bar at the top.

import { el, form } from "../dom.js";
import { icon } from "../icons.js";
import { KEYS } from "../keys.js";
import { select } from "../selection.js";
import { act, changed, command, notify, state } from "../state.js";
import { moment, ownName } from "../words.js";
import { abridged, mistakeCard } from "./notices.js";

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
    notify("good", "Done", [line, abridged(done.report ?? "")].join("\n").trim());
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
    el("p.quiet", {}, "For example do, observe, pin, detail, spawn, teleport, suspend, block, load or patch."),
  ];
}

/** @param {Clock["aside"]} lines */
function linesAside(lines) {
  /** @param {Clock["aside"][0]} aside */
  const row = ({ line, until, world }) =>
    el(
      "li.row",
      { "data-key": line },
      el("span.grow", {}, `Lived up to ${moment(until)}`, world !== state.world.name && `, in ${world}`),
      el("button.lit", { onclick: () => act("return", { line }).then(() => changed({ popover: null })) }, "Return"),
      el("button.danger", { onclick: () => act("forget", { line }) }, "Give up"),
    );
  return [
    el("h3", {}, "Set aside, latest first"),
    el("ul.cards", {}, lines.toReversed().map(row)),
    el("p.quiet", {}, "Returning to one sets aside the time that you are in."),
  ];
}

function help() {
  const keys = Object.entries(KEYS).map(([key, { does }]) => [key === " " ? "Space" : key, does]);
  const others = [
    ["F6", "go to the next part of the page"],
    ["1 to 9", "open a tab of the side panel"],
    ["Arrows", "move within a list, pan, or walk as the player"],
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
function popover(name) {
  const { clock, files } = /** @type {Scene} */ (state.scene);
  if (focused !== name || !document.querySelector(".popover")) {
    queueMicrotask(() =>
      /** @type {HTMLElement | null} */ (document.querySelector(".popover input, .popover button"))?.focus(),
    );
  }
  focused = name;
  const contents = {
    breaks: () => breakpoints(clock.breaks),
    command: commandLine,
    warnings: () => files.warnings.map(mistakeCard),
    help,
    aside: () => linesAside(clock.aside),
  };
  return el("div.popover", {}, contents[name]());
}

/**
 * @param {Parameters<typeof icon>[0]} drawing
 * @param {string} label
 * @param {NonNullable<typeof state.popover>} name
 * @param {boolean} isLit
 */
export function opener(drawing, label, name, isLit = false) {
  const onclick = () => changed({ popover: state.popover === name ? null : name });
  const button = el(
    "button",
    {
      onclick,
      class: isLit && "lit",
      "aria-label": label,
      title: label,
      "aria-expanded": String(state.popover === name),
    },
    icon(drawing),
    name !== "help" && el("span", { class: name !== "aside" && "wide" }, label),
  );
  return el("div.anchor", { "data-key": name }, button, state.popover === name && popover(name));
}

addEventListener("pointerdown", (event) => {
  if (state.popover && !(/** @type {Element} */ (event.target).closest(".anchor"))) changed({ popover: null });
});
