// A plot of the last minutes. Its legend gives the latest values, or those under the pointer.

import { draw, make, setText } from "./dom.js";
import { ago, short } from "./words.js";

/** @typedef {[uptime: number, value: number][]} Samples */

const SHORTEST = 60_000;
const LONGEST = 300_000;
const LEFT = 40;
const RIGHT = 6;
const TOP = 8;
const BOTTOM = 20;

/**
 * A round number that is at least `value`, and whose half is round too.
 * @param {number} value
 */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/**
 * Per second, from one column of counts.
 * @param {import("./data.js").Point[]} history
 * @param {1 | 2 | 3} column
 * @returns {Samples}
 */
export function ratesOf(history, column) {
  return history
    .slice(1)
    .map((point, i) => [
      point[0],
      (1000 * (point[column] - history[i][column])) / Math.max(point[0] - history[i][0], 1),
    ]);
}

export class Plot {
  /**
   * @param {HTMLElement} card
   * @param {string} title
   * @param {string} unit
   * @param {[label: string, className: string][]} series
   */
  constructor(card, title, unit, series) {
    this.classes = series.map(([, className]) => className);
    this.values = series.map(() => make("b"));
    this.unit = unit;
    this.note = make("span", "faint");
    this.svg = draw("svg", { role: "img", "aria-label": `${title}: ${unit}` });
    /** @type {Samples[]} */
    this.samples = [];
    this.end = 0;
    /** @type {number | null} */
    this.pointer = null;
    const legend = series.map(([label, className], i) =>
      make("span", `key ${className}`, this.values[i], ` ${label}`),
    );
    card.replaceChildren(
      make("header", "", make("h2", "", title), this.note),
      make("p", "legend", ...legend),
      this.svg,
    );
    this.svg.onpointermove = (event) => this.point(event.clientX - this.svg.getBoundingClientRect().left);
    this.svg.onpointerleave = () => this.point(null);
  }

  /** @param {number | null} x */
  point(x) {
    this.pointer = x;
    this.update(this.samples, this.end);
  }

  /**
   * @param {Samples[]} samples
   * @param {number} end
   */
  update(samples, end) {
    Object.assign(this, { samples, end });
    const { width, height } = this.svg.getBoundingClientRect();
    const span = Math.min(Math.max(Math.ceil(end / SHORTEST) * SHORTEST, SHORTEST), LONGEST);
    const top = ceiling(Math.max(0, ...samples.flat().map(([, value]) => value)));
    const x = (/** @type {number} */ time) =>
      LEFT + Math.max(1 - (end - time) / span, 0) * (width - LEFT - RIGHT);
    const y = (/** @type {number} */ value) => TOP + (1 - value / top) * (height - TOP - BOTTOM);

    const parts = [0, top / 2, top].flatMap((value) => [
      draw("path", { class: "grid", d: `M${LEFT} ${Math.round(y(value)) + 0.5}H${width - RIGHT}` }),
      draw("text", { x: LEFT - 7, y: y(value) + 4, "text-anchor": "end" }, short(value)),
    ]);
    parts.push(
      draw("text", { x: LEFT, y: height - 3 }, `${span / 60_000} min ago`),
      draw("text", { x: width - RIGHT, y: height - 3, "text-anchor": "end" }, "now"),
    );
    setText(this.note, this.unit);
    samples.forEach((points, i) => {
      const { pointer } = this;
      const shown = (pointer === null ? null : points.find(([time]) => x(time) >= pointer)) ?? points.at(-1);
      setText(this.values[i], shown ? short(shown[1]) : "–");
      if (!shown) return;
      if (pointer !== null) setText(this.note, ago(end - shown[0]));
      const line = points.map(([time, value]) => `${x(time).toFixed(1)} ${y(value).toFixed(1)}`).join("L");
      const area = `M${x(points[0][0])} ${y(0)}L${line}V${y(0)}z`;
      const dot = draw("circle", { cx: x(shown[0]), cy: y(shown[1]), r: 3 });
      parts.push(
        draw(
          "g",
          { class: this.classes[i] },
          draw("path", { class: "area", d: area }),
          draw("path", { class: "curve", d: `M${line}` }),
          dot,
        ),
      );
    });
    this.svg.replaceChildren(...parts);
  }
}
