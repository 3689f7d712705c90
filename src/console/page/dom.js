// Making elements. A string always becomes a text node, so nothing that a record holds can be markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Leaves the same text alone, so that a selection in it lasts.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Likewise for elements.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function setChildren(parent, children) {
  const old = parent.childNodes;
  if (old.length !== children.length || children.some((child, i) => !child.isEqualNode(old[i]))) {
    parent.replaceChildren(...children);
  }
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {number[]} numeric The columns to set to the right.
 */
export function table(headings, rows, numeric = []) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const line = (tag, cells) =>
    make("tr", "", ...cells.map((cell, i) => make(tag, numeric.includes(i) ? "number" : "", cell)));
  const body = make("tbody", "", ...rows.map((row) => line("td", row)));
  return make("table", "", make("thead", "", line("th", headings)), body);
}

/**
 * The entries of a description list. Those without a value are left out.
 * @param {[label: string, value: string | null, tone?: string][]} entries
 */
export function figures(entries) {
  return entries.flatMap(([label, value, tone]) =>
    value === null ? [] : [make("div", "", make("dt", "", label), make("dd", tone, value))],
  );
}
