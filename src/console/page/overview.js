// What concerns the whole run: the verdict, the plots, the totals, the partitions and the warnings.

import { judge } from "./diagnosis.js";
import { byId, figures, make, setChildren, setText, table } from "./dom.js";
import { Plot, ratesOf } from "./plot.js";
import { ago, duration, percent, short, size, whole } from "./words.js";

/** @import { Plan, Status, View } from "./data.js" */
/** @import { Cause, Finding, Tone } from "./diagnosis.js" */

/** @type {Record<Status["status"], [string, Tone]>} */
const STATUSES = {
  starting: ["Starting", "wait"],
  joining: ["Joining", "wait"],
  restoring: ["Restoring", "wait"],
  running: ["Running", "good"],
  standby: ["Standing by", "idle"],
  unreachable: ["Kafka unreachable", "bad"],
  stalled: ["Stalled", "bad"],
  stopping: ["Stopping", "idle"],
};

/** @type {(text: string, tone: Tone) => void} */
export function showStatus(text, tone) {
  setText(byId("status"), text);
  byId("status").dataset.tone = tone;
}

/** @param {Status} status */
function showTotals({ total, nodes, progress, commitTime, failedCommits }) {
  const waiting = nodes.reduce((sum, node) => sum + node.waiting, 0);
  const bytes = nodes.reduce((sum, node) => sum + node.bytes, 0);
  setChildren(
    byId("totals"),
    figures([
      ["Progress", progress === null ? null : percent(progress)],
      ["Read", whole(total.in)],
      ["Written", whole(total.written)],
      ["Dead letters", whole(total.dead), total.dead > 0 ? "bad" : ""],
      ["Waiting", waiting > 0 ? whole(waiting) : null],
      ["State", bytes > 0 ? size(bytes) : null],
      ["Commit", commitTime === null ? null : `${short(commitTime)} ms`],
      ["Failed commits", failedCommits > 0 ? whole(failedCommits) : null, "bad"],
    ]),
  );
}

/** @param {Status} status */
function showLists({ inputs, warnings, now }) {
  byId("inputs-card").hidden = inputs.length === 0;
  const partitions = inputs.map(({ topic, partition, position, lag, isAwaited }) => [
    topic,
    String(partition),
    whole(position),
    lag === null ? "unknown" : whole(lag),
    isAwaited ? make("span", "wait", "other inputs wait for it") : lag === 0 ? "caught up" : "",
  ]);
  setChildren(byId("inputs"), [
    table(["Topic", "Partition", "Next offset", "Lag", "State"], partitions, [1, 2, 3]),
  ]);

  byId("warnings-card").hidden = warnings.length === 0;
  const lines = warnings.toReversed().map(({ at, message }) => [ago(now - at), message]);
  setChildren(byId("warnings"), [table(["When", "Message"], lines)]);
}

export class Overview {
  /**
   * @param {Plan} plan
   * @param {(id: number) => void} reveal
   */
  constructor(plan, reveal) {
    this.plan = plan;
    this.reveal = reveal;
    this.throughput = new Plot(byId("throughput"), "Throughput", "records a second", [
      ["read", "read"],
      ["written", "written"],
      ["dead", "dead"],
    ]);
    this.second = plan.isOnKafka
      ? new Plot(byId("second-plot"), "Lag", "offsets still to read", [["behind", "lag"]])
      : new Plot(byId("second-plot"), "Dead letters", "records a second", [["dead", "dead"]]);
    setText(byId("name"), plan.name);
    document.title = `${plan.name} · weir`;
  }

  /**
   * Items are used again, so that one that has the focus keeps it.
   * @param {Cause[]} causes
   */
  showCauses(causes) {
    const list = byId("causes");
    while (list.children.length > causes.length) list.lastElementChild?.remove();
    while (list.children.length < causes.length)
      list.append(make("li", "", make("button", "link"), make("span")));
    causes.forEach(({ node, tone, text }, i) => {
      const item = /** @type {HTMLElement} */ (list.children[i]);
      const [link, words] = /** @type {HTMLElement[]} */ ([...item.children]);
      item.dataset.tone = tone;
      link.hidden = node === null;
      link.onclick = () => this.reveal(node ?? 0);
      setText(link, node === null ? "" : this.plan.nodes[node].name);
      setText(words, text);
    });
  }

  /**
   * @param {View} view
   * @param {Finding[]} findings
   */
  update(view, findings) {
    const { status } = view;
    showStatus(...STATUSES[status.status]);
    setText(byId("place"), `on ${this.plan.isOnKafka ? "Kafka" : "files"} for ${duration(status.uptime)}`);

    const verdict = judge(view, findings);
    byId("verdict").dataset.tone = verdict.tone;
    setText(byId("headline"), verdict.headline);
    this.showCauses(verdict.causes);

    const { history } = status;
    const end = history.at(-1)?.[0] ?? 0;
    this.throughput.update([ratesOf(history, 1), ratesOf(history, 2), ratesOf(history, 3)], end);
    /** @type {import("./plot.js").Samples} */
    const lags = history.flatMap(([time, , , , lag]) => (lag === null ? [] : [[time, lag]]));
    this.second.update([this.plan.isOnKafka ? lags : ratesOf(history, 3)], end);
    showTotals(status);
    showLists(status);
  }
}
