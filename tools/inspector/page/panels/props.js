// A thing's props, goods and contents, and changing them. Each change is a command, as a script would give it.

import { badge } from "../bars/tree.js";
import { el, form } from "../dom.js";
import { link, select } from "../selection.js";
import { act, changed, command, notify, state } from "../state.js";
import { number, spaced, spelt, whole } from "../words.js";
import { chip, meter, nothing, section } from "./parts.js";

/**
 * As JSON with no quote inside, since a script's line takes any quote for the end of a text when it seeks a comment.
 * @param {string} text
 */
function quoted(text) {
  return JSON.stringify(text).replace(/\\./g, (escape) => (escape === '\\"' ? "\\u0022" : escape));
}

/**
 * @param {string} owner
 * @param {PropState} prop
 */
function propRow(owner, { name, value, type, hidden, per_hour }) {
  const set = (/** @type {string} */ expression) => command(`do ${owner}.${name} = ${expression}`);
  /** @param {any} event */
  const onchange = async ({ target }) => {
    if (type === "text") await command(`set ${owner}.${name} = ${quoted(target.value)}`);
    else await set(target.value.trim() || "none");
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
      : el("input.code", { "aria-label": name, value: spelt(value), onchange });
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

/**
 * @param {string} owner
 * @param {PropState[]} props
 */
function propList(owner, props) {
  return el(
    "ul.props",
    {},
    props.map((prop) => propRow(owner, prop)),
  );
}

/** @param {Shared} shared */
export function sharedTab({ areas, has_more }) {
  if (!areas.length) return nothing("No region here has props, and no area has one that is common knowledge.");
  return [
    nothing("What all in a region or a settlement know without looking. A change reaches them as any other would."),
    areas.map(({ name, props }) =>
      el("section", { "data-key": name }, el("h3", {}, link(name)), propList(name, props)),
    ),
    has_more && nothing("There are more. Select a smaller region to see them."),
  ];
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
        el("span.figure", {}, capacity ? `${whole(amount)} of ${whole(capacity)}` : whole(amount)),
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
  const done = await command(`do remove ${name}`);
  if (!done) return;
  const run = async () => (await act("take_back", { command: done.command })) === null && select(name);
  notify("good", `Removed ${name}`, undefined, { label: "Undo", run });
  select(null);
}

/** @param {ThingState} thing */
export function stateTab(thing) {
  const { entry, props, derived, contents, more_contents } = thing;
  /** @param {ThingState["derived"][0]} belief */
  const derivedRow = ({ name, value }) => el("li", {}, el("span", {}, spaced(name)), el("code", {}, spelt(value)));
  return [
    section("Props", props.length ? propList(entry.name, props) : nothing("It has none.")),
    derived.length > 0 && section("What follows from them", el("ul.props", {}, derived.map(derivedRow))),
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
