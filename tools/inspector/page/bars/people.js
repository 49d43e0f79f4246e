// The table of people, under the map. Those who are in it are lit up there.

import { byId, el, form, show } from "../dom.js";
import { focusOn, rove, UP_AND_DOWN } from "../focus.js";
import { iconButton } from "../icons.js";
import { link, personLink } from "../selection.js";
import { ask, Refusal } from "../server.js";
import { askAnew, kindOf, state } from "../state.js";
import { counted, relative, spaced, spelt, whole } from "../words.js";
import { badge } from "./tree.js";

const ROWS_MAX = 2000;

/** @param {Partial<typeof state.people>} changes */
function change(changes) {
  askAnew({ people: { ...state.people, ...changes } });
}

/**
 * Opens the table on some people.
 * @param {Sought} sought
 */
export function seek(sought) {
  change({ isOpen: true, sought, table: null, fault: null });
}

export function togglePeople() {
  change({ isOpen: !state.people.isOpen });
  focusOn(state.people.isOpen ? "people" : "view");
}

export async function refreshPeople() {
  const { isOpen, sought, columns, sort, descending, shown } = state.people;
  if (!isOpen) return;
  /** @type {Partial<typeof state.people>} */
  const answer = await ask("people", { sought, columns, sort, descending, shown }).then(
    (table) => ({ table, fault: null }),
    (error) => (error instanceof Refusal ? { table: null, fault: error.message } : Promise.reject(error)),
  );
  // Its cells are of the columns that were asked for.
  if (columns === state.people.columns && sought === state.people.sought) Object.assign(state.people, answer);
  drawPeople();
}

/**
 * @param {keyof Sought} part
 * @param {string} text
 */
function narrow(part, text) {
  change({ sought: { ...state.people.sought, [part]: text.trim() || undefined } });
}

/**
 * @param {string} label
 * @param {string[]} names
 * @param {string} value
 * @param {(name: string) => void} choose
 */
function picker(label, names, value, choose) {
  return el(
    "select",
    { "aria-label": label, value, class: value && "set", onchange: (event) => choose(event.target.value) },
    el("option", { value: "" }, `${label}…`),
    [...new Set(names)].sort().map((name) => el("option", { value: name }, spaced(name))),
  );
}

/**
 * @param {"place" | "condition"} part
 * @param {string} label
 * @param {string} placeholder
 */
function field(part, label, placeholder) {
  const value = state.people.sought[part] ?? "";
  const onchange = (/** @type {any} */ event) => narrow(part, event.target.value);
  return form(
    `form.${part}`,
    (fields) => narrow(part, fields[part]),
    el("input.code", { name: part, "aria-label": label, placeholder, value, class: value && "set", onchange }),
  );
}

function filters() {
  const [{ sought, columns }, { kinds, goods, rules }] = [state.people, state.world];
  const actors = kinds.filter(({ actor }) => actor);
  const own = actors.filter(({ lineage }) => !sought.kind || lineage.includes(sought.kind));
  const offered = [...own.flatMap(({ props }) => props), ...goods].filter((name) => !columns.includes(name));
  /** @type {(part: keyof Sought, label: string, names: string[]) => Element} */
  const filter = (part, label, names) => picker(label, names, sought[part] ?? "", (name) => narrow(part, name));
  return el(
    "div.filters",
    {},
    filter("kind", "Of kind", actors.flatMap(({ lineage }) => lineage).filter(Boolean)),
    field("place", "Place", "In place…"),
    filter("doing", "Doing", [...rules.activities, ...rules.goals]),
    filter("role", "In role", rules.roles),
    field("condition", "Expression", "self.hunger > 50"),
    picker("Column", offered, "", (column) =>
      change({ columns: [...columns, column], sort: { column }, descending: true, table: null }),
    ),
  );
}

/**
 * @param {string} label
 * @param {Sort} sort
 */
function heading(label, sort) {
  const { columns, descending } = state.people;
  const isSorted = JSON.stringify(sort) === JSON.stringify(state.people.sort);
  const drop = () =>
    change({ columns: columns.filter((own) => own !== label), table: null, ...(isSorted && { sort: null }) });
  return el(
    "th",
    { "aria-sort": isSorted && (descending ? "descending" : "ascending"), class: typeof sort !== "string" && "cell" },
    el("button.sort", { onclick: () => change({ sort, descending: isSorted && !descending }) }, spaced(label)),
    typeof sort !== "string" && iconButton("close", `Drop ${label}`, { onclick: drop }),
  );
}

/**
 * @param {PersonRow} row
 * @param {number} nth
 */
function rowOf({ entry, place, bound_for, doing, roles, cells }, nth) {
  const [from, where] = [state.people.sought.place ?? null, bound_for ?? place];
  const [who, there] = [personLink(entry, from), where && link(where, relative(where, entry.name))];
  /** @type {Element} */ (who[0]).setAttribute("tabindex", nth ? "-1" : "0");
  if (there) there.setAttribute("tabindex", "-1");
  return el(
    "tr",
    { "data-key": entry.name, "aria-selected": String(entry.name === state.selected) },
    el("td.who", {}, badge(entry), who),
    el("td", {}, spaced(kindOf(entry.kind).name)),
    el("td", {}, bound_for && "on the road to ", there),
    el("td", {}, spaced(doing ?? "")),
    el("td", {}, roles.map(spaced).join(", ")),
    cells.map((cell) => el("td.cell", {}, cell === null ? "" : spelt(cell))),
  );
}

/** @param {PeopleTable} table */
function rowsOf({ rows, count }) {
  const { columns, shown } = state.people;
  const fixed = /** @type {const} */ (["name", "kind", "place", "doing", "role"]);
  const more = () => change({ shown: Math.min(2 * shown, ROWS_MAX) });
  return [
    el(
      "table",
      { onkeydown: (event) => rove(event, ".who .link", UP_AND_DOWN) },
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          fixed.map((name) => heading(name, name)),
          columns.map((column) => heading(column, { column })),
        ),
      ),
      el("tbody", {}, rows.map(rowOf)),
    ),
    count > rows.length &&
      el(
        "p.quiet",
        {},
        `These are the first ${whole(rows.length)}. `,
        shown < ROWS_MAX ? el("button.link", { onclick: more }, "Show more") : "Narrow the search to see the others.",
      ),
  ];
}

export function drawPeople() {
  const { isOpen, sought, table, fault, lights } = state.people;
  byId("people").hidden = !isOpen;
  if (!isOpen) return show("people");
  const unlisted = table?.unlisted ? `${whole(table.unlisted)} who are dormant or folded are left out` : "";
  show(
    "people",
    el(
      "div.row.summary",
      {},
      el("h2", { "aria-live": "polite" }, table ? counted(table.count, "person", "people") : "People"),
      Object.values(sought).some(Boolean) && el("button.link", { onclick: () => seek({}) }, "Show everybody"),
      el("small.grow", {}, unlisted),
      el(
        "label.switch",
        {},
        el("input", { type: "checkbox", role: "switch", checked: lights, onchange: () => change({ lights: !lights }) }),
        "Light them up",
      ),
      iconButton("close", "Close the table", { onclick: togglePeople }),
    ),
    filters(),
    el("div.rows", {}, fault ? el("p.cause", {}, fault) : table && rowsOf(table)),
  );
}
