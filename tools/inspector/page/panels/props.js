// A thing's props, goods and contents, and changing them. Each change is a command, as a script would give it.

import { badge } from "../bars/tree.js";
import { el, form } from "../dom.js";
import { link, select } from "../selection.js";
import { changed, command, notify, state } from "../state.js";
import { number, spaced } from "../words.js";
import { chip, meter, nothing, section } from "./parts.js";

/**
 * What was typed, as an expression.
 * @param {PropState["type"]} type
 * @param {string} typed
 */
function literal(type, typed) {
  if (type === "text") return typed.includes("'") ? `"${typed}"` : `'${typed}'`;
  return typed.trim() || "none";
}

/**
 * @param {string} owner
 * @param {PropState} prop
 */
function propRow(owner, { name, value, type, hidden, per_hour }) {
  const set = (/** @type {string} */ expression) => command(`do ${owner}.${name} = ${expression}`);
  const shown = typeof value === "number" ? Math.round(value * 100) / 100 : (value ?? "none");
  /** @param {any} event */
  const onchange = async ({ target }) => {
    await set(literal(type, target.value));
    target.blur();
  };
  const field =
    type === "truth"
      ? el("input", {
          type: "checkbox",
          role: "switch",
          "aria-label": name,
          checked: Boolean(value),
          onchange: () => set(String(!value)),
        })
      : el("input.code", { "aria-label": name, value: shown, onchange });
  return el(
    "li",
    { "data-key": name },
    el(
      "span",
      {},
      spaced(name),
      hidden && chip("hidden"),
      per_hour !== 0 && el("small", {}, ` ${per_hour > 0 ? "+" : ""}${number(per_hour)}/h`),
    ),
    field,
  );
}

/** @param {ThingState} thing */
function goods({ entry, goods }) {
  /** @type {Parameters<typeof form>[1]} */
  const add = ({ amount, good }) =>
    command(
      amount.startsWith("-")
        ? `do use ${amount.slice(1)} ${good} from ${entry.name}`
        : `do make ${amount} ${good} in ${entry.name}`,
    );
  return [
    el(
      "div.meters",
      {},
      goods.map(({ name, amount, capacity }) => [
        el("span", {}, spaced(name)),
        capacity ? meter(amount / capacity) : el("span"),
        el("span.figure", {}, capacity ? `${number(amount)} of ${number(capacity)}` : number(amount)),
      ]),
    ),
    form(
      "form.row",
      add,
      el("input.amount", {
        name: "amount",
        type: "number",
        step: 1,
        required: true,
        "aria-label": "Amount",
        placeholder: "750",
        title: "A negative amount takes goods away",
      }),
      el(
        "select",
        { name: "good", "aria-label": "Good" },
        state.world.goods.map((good) => el("option", {}, good)),
      ),
      el("button", {}, "Add"),
    ),
  ];
}

/** @param {string} name */
async function remove(name) {
  if (!(await command(`do remove ${name}`))) return;
  notify("good", "Removed", `${name}. Go back in time to have it again.`);
  if (name === state.player) changed({ player: null });
  select(null);
}

/** @param {ThingState} thing */
export function stateTab(thing) {
  const { entry, props, contents, more_contents } = thing;
  return [
    section(
      "Props",
      props.length
        ? el(
            "ul.props",
            {},
            props.map((prop) => propRow(entry.name, prop)),
          )
        : nothing("It has none."),
    ),
    state.world.goods.length > 0 && section("Goods", goods(thing)),
    contents.length > 0 &&
      section(
        "In it",
        el(
          "ul.chips",
          {},
          contents.map((held) => el("li", {}, badge(held), link(held.name))),
          more_contents > 0 && el("li.quiet", {}, `${more_contents} more`),
        ),
      ),
    entry.sort !== "area" &&
      el(
        "p.row.last",
        { "data-key": "actions" },
        el("button", { onclick: () => changed({ tool: "move" }) }, "Move"),
        el("button.danger", { onclick: () => remove(entry.name) }, "Remove"),
      ),
  ];
}
