// The panel of the selected node.

import { byId, figures, make, setChildren, setText, table } from "./dom.js";
import { instant, partitionName, size, whole } from "./words.js";

/** @import { PlanNode, Row, Task, View } from "./data.js" */

const KEYWORDS = new Set(
  `ALL AND AS BETWEEN BY CASE CHANGES CHECK CONSTRAINT CREATE DEFINE DISTINCT ELSE EMIT END FALSE FINAL FOLLOWED FROM FULL
  GRACE GROUP HAVING HOPPING IN INNER INSERT INTO IS JOIN KEY LEFT LIKE LIMIT MATCH_RECOGNIZE MEASURES NOT NULL ON OR ORDER
  OUTER OVER PARTITION PATTERN PERIOD PRIMARY QUALIFY RIGHT SELECT SESSION SIZE STREAM TABLE THEN TRUE TUMBLING UNION VALUES
  VIEW WHEN WHERE WINDOW WITH WITHIN`.split(/\s+/),
);
const TOKEN = /(--[^\n]*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|\w+)/;
const MOST_COLUMNS = 40;

/** @param {string} token */
function classOf(token) {
  if (token.startsWith("--") || token.startsWith("/*")) return "comment";
  if (/^['\d]/.test(token)) return "literal";
  return KEYWORDS.has(token.toUpperCase()) ? "keyword" : "";
}

/**
 * What does not change while the node is selected.
 * @param {PlanNode} node
 */
export function showNode(node) {
  setText(byId("node-kind"), node.kind);
  setText(byId("node-name"), node.name);
  byId("sql-pane").hidden = node.sql.length === 0;
  const tokens = node.sql.join("\n").split(TOKEN);
  byId("sql").replaceChildren(
    ...tokens.map((token) => (classOf(token) ? make("span", classOf(token), token) : token)),
  );
  byId("results").replaceChildren();
}

/** @type {(tasks: Task[], now: number) => HTMLElement} */
function tasksTable(tasks, now) {
  const rows = tasks.map((task, i) => {
    const isSlowest =
      i === 0 && task.waiting > 0 && tasks.some((it) => (it.watermark ?? 0) > (task.watermark ?? 0));
    const own = isSlowest ? make("span", "wait", "its own input, furthest behind") : "its own input";
    return [
      task.isInternal ? `repartitioned, ${task.partition}` : partitionName(task),
      task.watermark === null ? "not begun" : instant(task.watermark, now),
      task.heldBy ? make("span", "wait", partitionName(task.heldBy)) : own,
      whole(task.waiting),
    ];
  });
  return table(["Task", "Watermark", "Held by", "Waiting"], rows, [3]);
}

/**
 * @param {View} view
 * @param {number} id
 * @param {import("./diagnosis.js").Finding} finding
 */
export function showFigures({ plan, status }, id, finding) {
  const node = plan.nodes[id];
  const { total, lag, waiting, entries, bytes, tasks } = status.nodes[id];
  const isQuery = node.kind === "query";
  setChildren(
    byId("node-counts"),
    figures([
      ["In", whole(total.in)],
      [isQuery ? "Written" : "Out", whole(total.written)],
      ["Filtered", isQuery || total.filtered > 0 ? whole(total.filtered) : null],
      ["Dead letters", whole(total.dead), total.dead > 0 ? "bad" : ""],
      ["Failed expressions", total.failedExpressions > 0 ? whole(total.failedExpressions) : null, "bad"],
      ["Lag", lag === null ? null : whole(lag)],
      ["Waiting", node.isTimed || waiting > 0 ? whole(waiting) : null],
      [
        "State",
        node.hasState ? `${size(bytes)} in ${whole(entries)} ${entries === 1 ? "entry" : "entries"}` : null,
      ],
    ]),
  );
  byId("node-finding").dataset.tone = finding.tone;
  setText(byId("node-finding"), finding.text);
  byId("time-pane").hidden = !node.isTimed || tasks.length === 0;
  setChildren(byId("tasks"), [tasksTable(tasks, status.now)]);
}

/**
 * @param {View} view
 * @param {number} id
 * @param {Row[]} rows
 */
export function showResults({ plan, status }, id, rows) {
  if (rows.length === 0) {
    const isWritten = plan.edges.some(
      (edge) =>
        plan.nodes[edge.from].kind === "query" && !edge.isDeadLetters && [edge.from, edge.to].includes(id),
    );
    const text = isWritten
      ? "Nothing has been written yet."
      : "Records that are read are not kept. Select a query to see what it writes.";
    setChildren(byId("results"), [make("p", "empty", text)]);
    return;
  }
  const names = [...new Set(rows.flatMap((row) => row.cells.map(([name]) => name)))].slice(0, MOST_COLUMNS);
  const hasTimes = rows.some((row) => row.time);
  const lines = rows.map(({ time, cells }) => {
    const values = new Map(cells);
    const texts = names.map((name) => {
      const text = values.get(name) ?? "";
      const isBound = /^WINDOW(START|END)$/.test(name) && /^\d+$/.test(text);
      return Object.assign(make("span", "value", isBound ? instant(Number(text), status.now) : text), {
        title: text,
      });
    });
    return hasTimes ? [make("span", "faint", time ? instant(time, status.now) : ""), ...texts] : texts;
  });
  setChildren(byId("results"), [table(hasTimes ? ["Time", ...names] : names, lines)]);
}
