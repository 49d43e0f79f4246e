// Building elements, and bringing those on the page up to date. Text only ever becomes text nodes, never markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

const SVG_TAGS = new Set(["svg", "g", "path", "line", "rect", "circle", "text", "title"]);
const HANDLERS = [
  "click",
  "change",
  "input",
  "submit",
  "keydown",
  "blur",
  "pointerdown",
  "pointermove",
  "pointerup",
  "pointerleave",
  "wheel",
].map((event) => `on${event}`);

/** The value that a field is to show. One that is given none keeps whatever the user types. */
const given = new WeakMap();

/**
 * @param {string} selector a tag and its classes, as in `div.card.wide`
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  append(element, children);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name === "class") classes.push(String(value));
    else if (name === "style") element.style.cssText = String(value);
    else if (name === "value" || name === "checked" || typeof value === "function")
      Object.assign(element, { [name]: value });
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  if (classes.length) element.setAttribute("class", classes.join(" "));
  if ("value" in attributes) given.set(element, String(attributes.value));
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {Child[]} children
 */
function append(parent, children) {
  for (const child of children) {
    if (Array.isArray(child)) append(parent, child);
    else if (child instanceof Node) parent.append(child);
    else if (child !== null && child !== undefined && child !== false && child !== "") parent.append(String(child));
  }
}

/**
 * Makes an element's children like these, keeping those that it can, and with them focus, scrolling and hovering.
 * @param {string} id
 * @param {Child[]} children
 */
export function show(id, ...children) {
  const wanted = document.createDocumentFragment();
  append(wanted, children);
  morphChildren(byId(id), wanted);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : node.nodeName;
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function morphChildren(shown, wanted) {
  let old = shown.firstChild;
  for (const fresh of [...wanted.childNodes]) {
    const isKeyed = fresh instanceof Element && fresh.hasAttribute("data-key");
    let match = old;
    while (isKeyed && match && identity(match) !== identity(fresh)) match = match.nextSibling;
    if (match && identity(match) === identity(fresh)) {
      while (old && old !== match) old = discard(old);
      morph(match, fresh);
      old = match.nextSibling;
    } else {
      shown.insertBefore(fresh, old);
    }
  }
  while (old) old = discard(old);
}

/** @param {ChildNode} node */
function discard(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/**
 * @param {any} shown
 * @param {any} wanted
 */
function morph(shown, wanted) {
  if (!(shown instanceof Element)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  const element = /** @type {any} */ (shown);
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (value === element.getAttribute(name) || name === "open") continue;
    if (name === "style") element.style.cssText = wanted.style.cssText;
    else if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  for (const handler of HANDLERS) element[handler] = wanted[handler];
  const value = given.get(wanted);
  morphChildren(element, wanted);
  if (element.type === "checkbox") element.checked = wanted.checked;
  if (
    value !== undefined &&
    element.value !== value &&
    (element !== document.activeElement || element.type === "select-one")
  ) {
    element.value = value;
  }
}

/**
 * A form whose fields are handed over by name when it is sent.
 * @param {string} selector
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => unknown} send
 * @param {Child[]} children
 */
export function form(selector, send, ...children) {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const sent = /** @type {HTMLFormElement} */ (event.currentTarget);
    send(Object.fromEntries([...new FormData(sent)].map(([name, value]) => [name, String(value)])), sent);
  };
  return el(selector, { onsubmit, autocomplete: "off", "data-key": selector }, children);
}
