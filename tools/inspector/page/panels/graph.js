// An actor's AND/OR graph, as a tree that can be folded. A node with several parents is opened under the first.

import { el } from "../dom.js";
import { changed } from "../state.js";
import { brief } from "../words.js";
import { chip, nothing, section } from "./parts.js";

const OPEN_DEPTH = 3;
const CHILDREN_SHOWN = 24;
const JOINS = { all: "and", any: "or", met: "✓" };

/** The nodes that the user has folded or unfolded, by their paths. @type {Map<string, boolean>} */
const opened = new Map();

/** @param {Mind} mind */
export function graphTab({ why: { graph } }) {
  const drawn = new Set();
  /**
   * @param {number} index
   * @param {string[]} above
   * @returns {Element}
   */
  const branch = (index, above) => {
    const { label, needs, children, in_hand, not_yet } = graph[index];
    const shown = children.filter((child, nth) => nth < CHILDREN_SHOWN || graph[child].in_hand);
    const [path, isRepeat] = [[...above, label], drawn.has(index) && children.length > 0];
    const isOpen = !isRepeat && (opened.get(String(path)) ?? (in_hand || above.length < OPEN_DEPTH));
    const [isDeadEnd, isLeaf] = [needs === "any" && !children.length, needs === "all" && !children.length];
    if (isOpen) drawn.add(index);
    const onclick = () => {
      opened.set(String(path), !isOpen);
      changed();
    };
    return el(
      "li",
      {},
      el(
        "button.node",
        { onclick, disabled: isRepeat || !children.length, "aria-expanded": children.length > 0 && String(isOpen) },
        el(
          "span.join",
          { class: isDeadEnd ? "dead" : not_yet ? "later" : isLeaf ? "leaf" : needs },
          isDeadEnd ? "✕" : not_yet ? "…" : isLeaf ? "•" : JOINS[needs],
        ),
        el(
          "span",
          {},
          brief(label),
          in_hand && chip("in hand", "warm"),
          isRepeat
            ? el("small", {}, " as above")
            : !isOpen && children.length > 0 && el("small", {}, ` +${children.length}`),
        ),
      ),
      isOpen &&
        children.length > 0 &&
        el(
          "ul",
          { class: needs },
          shown.map((child) => branch(child, path)),
          children.length > shown.length && el("li.quiet", {}, `${children.length - shown.length} more`),
        ),
    );
  };
  const roots = [...graph.keys()].filter((index) => graph[index].root);
  /**
   * @param {string} tone
   * @param {string} mark
   * @param {string} meaning
   */
  const key = (tone, mark, meaning) => el("li", {}, el("span.join", { class: tone }, mark), meaning);
  return section(
    "The ways to its active goals",
    el(
      "ul.curves",
      {},
      key("any", "or", "one will do"),
      key("all", "and", "all are needed"),
      key("met", "✓", "holds"),
      key("later", "…", "not yet"),
      key("dead", "✕", "no way"),
    ),
    roots.length
      ? el(
          "ul.graph",
          {},
          roots.map((root) => branch(root, [])),
        )
      : nothing("No goal is active."),
  );
}
