// The dead letters: a line for each reason, which opens on its latest letters.

import { getLetters } from "./data.js";
import { byId, make, setText } from "./dom.js";
import { ago, countOf, instant, whole } from "./words.js";

/** @import { Reason, Row, View } from "./data.js" */

/** Those that have a block of their own. */
const CONTENTS = ["payload", "payload_base64", "row", "letter"];
/** Those that stand above the rest, or on the reason's line. */
const SHOWN_ELSEWHERE = ["error", "stage", "query"];

/** @param {Row} letter */
function letterCard({ time, cells }) {
  const error = cells.find(([name]) => name === "error")?.[1] ?? "This letter is too large to keep whole.";
  const facts = cells
    .filter(([name, text]) => ![...CONTENTS, ...SHOWN_ELSEWHERE].includes(name) && text !== "")
    .map(([name, text]) => make("div", "", make("dt", "", name), make("dd", "", text)));
  const contents = cells
    .filter(([name]) => CONTENTS.includes(name))
    .flatMap(([name, text]) => [
      make("h3", "", name.replace("_base64", ", in Base64")),
      make("pre", "code payload", text),
    ]);
  const heading = make(
    "p",
    "error",
    make("span", "", error),
    make("span", "faint", instant(time ?? 0, Date.now())),
  );
  return make("article", "letter", heading, make("dl", "facts", ...facts), ...contents);
}

class ReasonLine {
  /**
   * @param {Reason} reason
   * @param {string} query
   */
  constructor(reason, query) {
    this.count = make("span", "count");
    this.share = make("span");
    this.seen = make("span", "seen faint");
    const text = reason.reason ?? "Other reasons, beyond those that weir keeps apart";
    const path = reason.path && !text.includes(reason.path) ? [make("span", "path", reason.path)] : [];
    const summary = make(
      "summary",
      "",
      this.count,
      make("span", "share", this.share),
      make("span", "tag", reason.stage),
      make("span", "query", query),
      make("span", "reason", text, ...path),
      this.seen,
    );
    const letters = make("div", "letters");
    const details = make("details", "", summary, letters);
    // What is open stands still, so that it can be read. Opening it again brings the latest.
    details.ontoggle = async () => {
      if (!details.open) return;
      try {
        letters.replaceChildren(...(await getLetters(reason.id)).map(letterCard));
      } catch {
        letters.replaceChildren(
          make("p", "empty", "weir does not answer, so these letters cannot be shown."),
        );
      }
    };
    this.item = make("li", "", details);
  }
}

export class Letters {
  constructor() {
    /** @type {Map<number, ReasonLine>} */
    this.lines = new Map();
    byId("reasons").replaceChildren();
  }

  /** @param {View} view */
  update({ plan, status, reasons }) {
    const list = byId("reasons");
    const sorted = reasons.toSorted((a, b) => b.count - a.count);
    for (const reason of sorted) {
      const line = this.lines.get(reason.id) ?? new ReasonLine(reason, plan.nodes[reason.node].name);
      if (!this.lines.has(reason.id)) list.append(line.item);
      this.lines.set(reason.id, line);
      setText(line.count, whole(reason.count));
      setText(line.seen, ago(status.now - reason.lastSeen));
      line.share.style.width = `${(100 * reason.count) / sorted[0].count}%`;
    }
    // Lines do not move while somebody is using them.
    const items = sorted.flatMap((reason) => this.lines.get(reason.id)?.item ?? []);
    const isInUse = list.matches(":hover, :focus-within, :has([open])");
    if (!isInUse && items.some((item, i) => list.children[i] !== item)) list.append(...items);

    const total = reasons.reduce((sum, reason) => sum + reason.count, 0);
    const note =
      total === 0
        ? "None since the start."
        : `${whole(total)} since the start, for ${countOf(reasons.length, "reason")}`;
    setText(byId("letters-note"), note);
  }
}
