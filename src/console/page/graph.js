// The pipeline: a button for each node, over a drawing of the edges.

import { byId, draw, make, setText } from "./dom.js";
import { layOut, NODE_HEIGHT, NODE_WIDTH } from "./layout.js";
import { rate, short, whole } from "./words.js";

/** @import { Plan, PlanNode, View } from "./data.js" */
/** @import { Finding } from "./diagnosis.js" */
/** @import { Slot } from "./layout.js" */

/** A graph is shrunk to fit only as far as it stays easy to read, unless all of it is asked for. */
const READABLE_SCALE = 0.72;
const LABEL_ROOM = 20;
/** @type {Record<string, [number, number]>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Slot[]} route */
function pathThrough(route) {
  let path = `M${route[0].x + NODE_WIDTH} ${route[0].y}`;
  for (let i = 1; i < route.length; i++) {
    const [from, to] = [route[i - 1], route[i]];
    const left = from.x + NODE_WIDTH;
    const bend = Math.abs(to.x - left) / 2;
    const dip = to.x < left ? 1.5 * NODE_HEIGHT : 0;
    path += `C${left + bend} ${from.y + dip} ${to.x - bend} ${to.y + dip} ${to.x - 6} ${to.y}`;
    if (i < route.length - 1) path += `H${to.x + NODE_WIDTH}`;
  }
  return path;
}

/**
 * The middle of a route's first gap, or the nearest place below that no other label has.
 * @param {Slot[]} route
 * @param {{x: number, y: number}[]} taken
 */
function placeLabel([from, to], taken) {
  const dip = to.x <= from.x ? 1.125 * NODE_HEIGHT : 0;
  const place = { x: (from.x + NODE_WIDTH + to.x) / 2 - 2, y: (from.y + to.y) / 2 + dip };
  while (taken.some((it) => it.x === place.x && Math.abs(it.y - place.y) < LABEL_ROOM))
    place.y += LABEL_ROOM / 2;
  taken.push(place);
  return place;
}

/** @param {PlanNode} node */
export function describeNode(node) {
  if (node.kind === "query") return node.note;
  return [node.kind === "topic" ? null : node.topic, node.note].filter(Boolean).join(" · ");
}

class NodeButton {
  /**
   * @param {PlanNode} node
   * @param {Slot} slot
   */
  constructor(node, slot) {
    this.node = node;
    this.slot = slot;
    this.dead = make("span", "dead");
    this.state = make("span", "state");
    this.count = make("span", "count");
    this.button = make(
      "button",
      `node ${node.kind}`,
      make("span", "line", make("span", "kind", node.kind), make("span", "note", describeNode(node))),
      make("span", "name", node.name),
      make("span", "line", this.state, this.count),
      this.dead,
    );
    this.button.type = "button";
    Object.assign(this.button.style, {
      left: `${slot.x}px`,
      top: `${slot.y - NODE_HEIGHT / 2}px`,
      width: `${NODE_WIDTH}px`,
      height: `${NODE_HEIGHT}px`,
    });
  }

  /**
   * @param {import("./data.js").NodeStatus} status
   * @param {Finding} finding
   */
  update(status, finding) {
    this.button.dataset.tone = finding.tone;
    this.button.title = `${this.node.name}\n${finding.text}`;
    setText(this.state, status.lag && finding.tone === "good" ? `lag ${short(status.lag)}` : finding.label);
    setText(
      this.count,
      status.total.written < 1e6 ? whole(status.total.written) : short(status.total.written),
    );
    setText(this.dead, `${short(status.total.dead)} dead`);
    this.dead.hidden = status.total.dead === 0;
  }
}

export class Graph {
  /**
   * @param {Plan} plan
   * @param {(id: number) => void} select
   */
  constructor(plan, select) {
    // Nearly every node has an edge to the dead letters, so each shows a count instead.
    const ids = [...plan.nodes.keys()].filter((id) => !plan.nodes[id].holdsOnlyDeadLetters);
    const links = plan.edges
      .map((edge, id) => ({ ...edge, id }))
      .filter((edge) => !plan.nodes[edge.to].holdsOnlyDeadLetters);
    const { nodes, routes, width, height } = layOut(ids, links);
    this.size = { width, height };
    this.showsAll = false;

    /** @type {{x: number, y: number}[]} */
    const taken = [];
    this.edges = links.map((link, i) => {
      const label = make("span", "rate");
      const { x, y } = placeLabel(routes[i], taken);
      Object.assign(label.style, { left: `${x}px`, top: `${y}px` });
      const d = pathThrough(routes[i]);
      const end = nodes[link.to];
      const arrow = draw("path", { class: "arrow", d: `M${end.x - 8} ${end.y - 4.5}l8 4.5-8 4.5z` });
      const line = draw(
        "g",
        { class: link.isDeadLetters ? "edge letters" : "edge" },
        draw("path", { class: "bed", d }),
        draw("path", { class: "flow", d }),
        arrow,
      );
      return { id: link.id, line, label };
    });
    this.nodes = new Map(ids.map((id) => [id, new NodeButton(plan.nodes[id], nodes[id])]));
    for (const [id, { button }] of this.nodes) {
      button.onclick = () => select(id);
      button.onkeydown = (event) => this.step(event, nodes[id]);
    }

    const drawing = draw(
      "svg",
      { width, height, "aria-hidden": "true" },
      ...this.edges.map((edge) => edge.line),
    );
    const buttons = [...this.nodes.values()]
      .sort((a, b) => a.slot.x - b.slot.x || a.slot.y - b.slot.y)
      .map((it) => it.button);
    this.canvas = make("div", "canvas", drawing, ...this.edges.map((edge) => edge.label), ...buttons);
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    byId("graph").replaceChildren(this.canvas);
    byId("zoom").onclick = () => {
      this.showsAll = !this.showsAll;
      this.fit();
    };
    this.fit();
  }

  fit() {
    const frame = byId("graph");
    const across = Math.min(1, (frame.offsetWidth - 18) / this.size.width);
    const all = Math.min(
      across,
      Number.parseFloat(getComputedStyle(frame).maxHeight) / (this.size.height + 4),
    );
    this.canvas.style.zoom = String(
      this.showsAll || all >= READABLE_SCALE ? all : Math.max(across, READABLE_SCALE),
    );
    byId("zoom").hidden = all >= READABLE_SCALE;
    setText(byId("zoom"), this.showsAll ? "Zoom in" : "Show all");
  }

  /**
   * Moves the focus to the nearest node in the direction of an arrow key.
   * @param {KeyboardEvent} event
   * @param {Slot} from
   */
  step(event, from) {
    const [dx, dy] = ARROW_KEYS[event.key] ?? [0, 0];
    const distance = (/** @type {NodeButton} */ { slot }) =>
      Math.abs(slot.x - from.x) * 100 + Math.abs(slot.y - from.y);
    const [next] = [...this.nodes.values()]
      .filter(({ slot }) => (slot.x - from.x) * dx + (slot.y - from.y) * dy > 0)
      .sort((a, b) => distance(a) - distance(b));
    if (!next) return;
    event.preventDefault();
    next.button.focus();
  }

  /** @param {number} selected */
  mark(selected) {
    for (const [id, { button }] of this.nodes) button.setAttribute("aria-pressed", String(id === selected));
  }

  /**
   * @param {View} view
   * @param {Finding[]} findings
   */
  update({ status }, findings) {
    for (const [id, node] of this.nodes) node.update(status.nodes[id], findings[id]);
    for (const { id, line, label } of this.edges) {
      line.classList.toggle("live", status.edges[id] > 0);
      label.classList.toggle("live", status.edges[id] > 0);
      setText(label, rate(status.edges[id], status.span));
    }
  }
}
