// Where the keyboard is. A list of like controls is one stop for Tab, and the arrows move within it.

import { byId } from "./dom.js";

/** What takes the keyboard in each part of the page, in the order in which F6 goes round them. */
const PARTS = {
  header: ".primary",
  search: "input",
  tree: '[tabindex="0"]',
  view: "#map",
  toolbar: '[tabindex="0"]',
  people: "select",
  subject: '[role="tab"][aria-selected="true"]',
  timebar: ".track",
};

/** @param {keyof typeof PARTS} part */
function entranceOf(part) {
  return /** @type {HTMLElement | null} */ (byId(part).querySelector(PARTS[part]));
}

/** @param {keyof typeof PARTS} part */
export function focusOn(part) {
  entranceOf(part)?.focus();
}

/** @param {number} step 1 for the next part, and -1 for the one before */
export function focusOnNextPart(step) {
  const parts = /** @type {(keyof typeof PARTS)[]} */ (Object.keys(PARTS)).filter(entranceOf);
  const own = parts.findLastIndex((part) => byId(part).contains(document.activeElement));
  focusOn(parts[(own + step + parts.length) % parts.length]);
}

/**
 * Moves the keyboard among the controls of the element that has heard a key. Returns the one that now has it.
 * @param {KeyboardEvent} event
 * @param {string} selector
 * @param {[string, string]} arrows the keys for back and on
 */
export function rove(event, selector, [back, on] = ["ArrowLeft", "ArrowRight"]) {
  const all = [.../** @type {Element} */ (event.currentTarget).querySelectorAll(selector)];
  const own = all.indexOf(/** @type {Element} */ (event.target));
  const next = { [back]: own - 1, [on]: own + 1, Home: 0, End: all.length - 1 }[event.key];
  if (own < 0 || next === undefined || event.altKey) return undefined;
  event.preventDefault();
  const control = /** @type {HTMLElement | undefined} */ (all[next]);
  control?.focus();
  return control;
}

/** @type {[string, string]} */
export const UP_AND_DOWN = ["ArrowUp", "ArrowDown"];

/** A button that has been clicked hands the keyboard to the map, or Enter and Space would press it again. */
export function listenToClicks() {
  addEventListener("click", (event) => {
    if (event.detail > 0 && document.activeElement?.matches("button")) focusOn("view");
  });
}
