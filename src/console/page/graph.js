// The pipeline: a button for each node, over a drawing of the edges.

import { byId, draw, make, setText } from "./dom.js";
import { layOut, NODE_HEIGHT, NODE_WIDTH } from "./layout.js";
import { rate, short, whole } from "./words.js";

/** @import { Plan, PlanNode, View } from "./data.js" */
/** @import { Finding } from "./diagnosis.js" */
/** @import { Slot } from "./layout.js" */

/** A graph is shrunk to fit only as far as it stays easy to read, unless all of it is asked for. */
const READABLE_SCALE = 0.72;
const LABEL_HEIGHT = 21;
const LABEL_WIDTH = 70;
/** So many edges can enter a node side by side, each with its rate. */
const MOST_PORTS = 3;
/** @type {Record<string, [number, number]>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * An edge's line, where it ends and where its rate stands. That is on a level stretch before its end, or
 * after its start if too many share the end.
 * @param {Slot[]} route
 */
function trace(route) {
  const [start, last, end] = [route[0], route[route.length - 2], route[route.length - 1]];
  const isCrowded = end.before.length > MOST_PORTS;
  const isBack = end.x <= start.x;
  const port = end.before.toSorted((a, b) => a.y - b.y).indexOf(last) - (end.before.length - 1) / 2;
  const y = end.y + (isCrowded || isBack ? 0 : port * LABEL_HEIGHT);

  let d = `M${start.x + NODE_WIDTH} ${start.y}`;
  route.slice(1).forEach((to, i) => {
    const from = route[i];
    const room = to.x - from.x - NODE_WIDTH > 2 * LABEL_WIDTH ? LABEL_WIDTH : 0;
    const left = from.x + NODE_WIDTH + (isCrowded && from === start ? room : 0);
    const right = to.x - (!isCrowded && to === end ? room : 0);
    const [toY, dip] = [to === end ? y : to.y, isBack ? 1.5 * NODE_HEIGHT : 0];
    const bend = Math.abs(right - left) / 2;
    d += `H${left}C${left + bend} ${from.y + dip} ${right - bend} ${toY + dip} ${right} ${toY}`;
    d += `H${to === end ? to.x : to.x + NODE_WIDTH}`;
  });

  let label = { x: end.x - LABEL_WIDTH / 2 - 5, y };
  if (isCrowded) label = { x: start.x + NODE_WIDTH + LABEL_WIDTH / 2, y: start.y };
  if (isBack) label = { x: (start.x + NODE_WIDTH + end.x) / 2, y: (start.y + y) / 2 + 1.125 * NODE_HEIGHT };
  return { d, tip: `M${end.x - 8} ${y - 4.5}l8 4.5-8 4.5z`, label };
}

/** @param {PlanNode} node */
function describeNode(node) {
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

    this.edges = links.map((link, i) => {
      const { d, tip, label: place } = trace(routes[i]);
      const label = make("span", "rate");
      Object.assign(label.style, { left: `${place.x}px`, top: `${place.y}px` });
      const arrow = draw("path", { class: "arrow", d: tip });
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

  /**
   * Scrolls the graph, and not the page, to have a node in its middle.
   * @param {number} id
   */
  centre(id) {
    const frame = byId("graph");
    const { x = 0, y = 0 } = this.nodes.get(id)?.slot ?? {};
    const scale = Number(this.canvas.style.zoom);
    frame.scrollTo((x + NODE_WIDTH / 2) * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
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
