// Why nothing is coming out, in words.

import { countOf, duration, instant, partitionName, percent, rate, whole } from "./words.js";

/** @import { Counts, NodeStatus, View } from "./data.js" */

/** @typedef {"good" | "idle" | "wait" | "bad"} Tone */
/** @typedef {{tone: Tone, label: string, text: string}} Finding */
/** @typedef {{node: number | null, tone: Tone, text: string}} Cause */
/** @typedef {{tone: Tone, headline: string, causes: Cause[]}} Verdict */

/** @type {Tone[]} */
const GRAVEST_FIRST = ["bad", "wait", "idle", "good"];
const LISTED_CAUSES = 5;
/** A warning or a dead letter older than this is not taken for the cause of present trouble. */
const FRESH = 60_000;

/** @type {(view: View, id: number) => number[]} */
const feedersOf = (view, id) => view.plan.edges.filter((edge) => edge.to === id).map((edge) => edge.from);

/** @param {number} count */
const theLast = (count) =>
  count === 1 ? "The last record was" : `The last ${whole(count)} records were all`;

/** @type {(view: View, id: number, counts: Counts) => Finding} */
function explainLoss(view, id, counts) {
  if (counts.dead === 0) {
    const byPattern = view.plan.nodes[id].note.includes("pattern") ? ", or began no match" : "";
    return { tone: "wait", label: "all filtered", text: `${theLast(counts.in)} filtered out${byPattern}.` };
  }
  const [latest] = view.reasons
    .filter((it) => it.node === id)
    .sort((a, b) => b.lastSeen - a.lastSeen || b.count - a.count);
  const reason = latest?.reason ? `: ${latest.reason}` : "";
  if (counts.filtered === 0) {
    return { tone: "bad", label: "all dead-lettered", text: `${theLast(counts.in)} dead-lettered${reason}.` };
  }
  const text = `Of the last ${whole(counts.in)} records, ${whole(counts.filtered)} filtered out and ${whole(counts.dead)} dead-lettered${reason}.`;
  return { tone: "wait", label: "none passes", text };
}

/** @type {(view: View, id: number) => Finding} */
function explainWaiting(view, id) {
  const node = view.plan.nodes[id];
  const { tasks, waiting, recent, inputAge } = view.status.nodes[id];
  if (!node.isTimed)
    return { tone: "wait", label: "waiting", text: "It gives its rows when the input ends." };

  const [task] = tasks;
  const time = (/** @type {number} */ millis) => instant(millis, view.status.now);
  const stand = task.watermark === null ? "has not begun" : `stands at ${time(task.watermark)}`;
  const holder = task.heldBy ?? task;
  // If no task upstream is behind the others, a repartition topic has simply had no later record.
  const why =
    !task.heldBy && task.isInternal
      ? ", as far as its input has come"
      : ` and is held by ${partitionName(holder)}`;
  const until =
    task.nextDue === null ? "" : `${waiting === 1 ? "" : ", the first"} until ${time(task.nextDue)}`;
  const open = waiting === 1 ? "One window or row is open" : `${whole(waiting)} windows or rows are open`;
  let text = `Waiting for the watermark, which ${stand}${why}. ${open}${until}.`;
  if (recent.in === 0 && !node.hasIdleTimeout) {
    text += ` No input for ${duration(inputAge)}, and without IDLE_TIMEOUT only records move time.`;
  }
  return { tone: "wait", label: "waiting for time", text };
}

/** @type {(view: View, id: number) => Finding | null} */
function explainMerge(view, id) {
  const node = view.plan.nodes[id];
  const near = feedersOf(view, id).flatMap((feeder) => [feeder, ...feedersOf(view, feeder)]);
  const topics = near.map((feeder) => view.plan.nodes[feeder].topic);
  const awaited = view.status.inputs.find(
    (input) =>
      input.isAwaited &&
      (input.isInternal ? input.topic.includes(`-${node.name}-`) : topics.includes(input.topic)),
  );
  if (!node.hasState || !awaited) return null;
  const text = `Waiting for ${partitionName(awaited)}, since it takes its inputs in the order of time.`;
  return { tone: "wait", label: "waiting for input", text };
}

/** @param {NodeStatus} status */
function explainSilence({ total, inputAge, lag }) {
  const text = total.in === 0 ? "No input since the start." : `No input for ${duration(inputAge)}.`;
  if (lag === null) return text;
  return `${text} ${lag === 0 ? "The partitions that this process reads have no new, committed records." : `Its topic has ${countOf(lag, "offset")} still to read.`}`;
}

/**
 * What one node is doing, or why it gives nothing.
 * @type {(view: View, id: number) => Finding}
 */
export function explain(view, id) {
  const status = view.status.nodes[id];
  if (status.restored !== null) {
    const text = `Restoring its state from Kafka: ${percent(status.restored)} done. Its input waits meanwhile.`;
    return { tone: "wait", label: `restoring ${percent(status.restored)}`, text };
  }
  if (status.recent.written > 0) {
    return {
      tone: "good",
      label: "flowing",
      text: `Records are coming out, at ${rate(status.recent.written, view.status.span)}.`,
    };
  }
  const counts = status.recent.in > 0 ? status.recent : status.sinceOutput;
  if (counts.in > 0 && counts.filtered + counts.dead >= counts.in) return explainLoss(view, id, counts);
  const merge = explainMerge(view, id);
  if (merge) return merge;
  if (status.waiting > 0) return explainWaiting(view, id);
  if (counts.in > 0) {
    const text = `${countOf(counts.in - counts.filtered - counts.dead, "record")} entered its state, and gave no result.`;
    return { tone: "wait", label: "no result yet", text };
  }
  return { tone: "idle", label: "no input", text: explainSilence(status) };
}

/**
 * The trouble of the whole process, if it has any.
 * @type {(view: View) => [tone: Tone, headline: string, text: string] | null}
 */
function troubleOf({ status }) {
  const warning = status.warnings.findLast((it) => status.now - it.at < FRESH);
  const why = warning ? ` The log says: ${warning.message}` : "";
  if (status.isBlocked) {
    return ["bad", "The output is blocked", "Whatever reads weir's output does not take it, so weir waits."];
  }
  switch (status.status) {
    case "starting":
      return ["wait", "Starting", `weir is opening its inputs and outputs.${why}`];
    case "joining":
      return ["wait", "Joining the group", `weir waits to learn which partitions are its own.${why}`];
    case "restoring":
      return [
        "wait",
        "Restoring state",
        `State is read back from Kafka before any record that needs it.${why}`,
      ];
    case "standby":
      return ["idle", "Standing by", "Other processes of the group have all the partitions."];
    case "unreachable":
      return ["bad", "The brokers are unreachable", `weir waits for them, and loses nothing.${why}`];
    case "stalled":
      return ["bad", "Stalled", `weir is waiting for a schema registry or a broker.${why}`];
    case "stopping":
      return ["idle", "Stopping", "weir is finishing what it has begun."];
    default:
      return null;
  }
}

/** @type {(view: View, findings: Finding[]) => Verdict} */
export function judge(view, findings) {
  const { plan, status } = view;
  /** @type {Cause[]} */
  const causes = findings
    .map(({ tone, text }, node) => ({ node, tone, text }))
    // Where nothing arrives, the cause lies further up.
    .filter(({ node, tone }) => tone !== "good" && (tone !== "idle" || feedersOf(view, node).length === 0))
    .sort((a, b) => GRAVEST_FIRST.indexOf(a.tone) - GRAVEST_FIRST.indexOf(b.tone));

  const trouble = troubleOf(view);
  if (trouble) {
    const [tone, headline, text] = trouble;
    const restores = causes.filter(({ node }) => node !== null && status.nodes[node].restored !== null);
    return { tone, headline, causes: [{ node: null, tone, text }, ...restores.slice(0, LISTED_CAUSES)] };
  }

  const queries = findings.filter(
    (_, id) => plan.nodes[id].kind === "query" && plan.nodes[id].note !== "insert",
  );
  const flowing = queries.filter((it) => it.tone === "good").length;
  const listed = causes.slice(0, LISTED_CAUSES);
  if (causes.length > listed.length) {
    listed.push({
      node: null,
      tone: "idle",
      text: `The pipeline below shows ${causes.length - listed.length} more.`,
    });
  }
  const gravest = causes[0]?.tone ?? "idle";
  if (flowing === 0) return { tone: gravest, headline: "Nothing is coming out", causes: listed };

  const { recent, span } = status;
  listed.push({
    node: null,
    tone: "good",
    text: `Records are read at ${rate(recent.in, span)}, and results written at ${rate(recent.written, span)}.`,
  });
  const [commonest] = view.reasons
    .filter((it) => it.reason && status.now - it.lastSeen < FRESH)
    .sort((a, b) => b.count - a.count);
  if (recent.dead > 0) {
    const why = commonest ? `, most often for this: ${commonest.reason}` : "";
    listed.push({ node: null, tone: "bad", text: `Dead letters come at ${rate(recent.dead, span)}${why}.` });
  }
  const headline =
    flowing === queries.length
      ? "Results are coming out"
      : `Results are coming out of ${flowing} of ${queries.length} queries`;
  const isLast = (/** @type {number} */ id) =>
    !plan.edges.some((edge) => edge.from === id && !edge.isDeadLetters);
  const reachesAnEnd = findings.some(
    (it, id) => it.tone === "good" && isLast(id) && !plan.nodes[id].holdsOnlyDeadLetters,
  );
  return { tone: gravest === "bad" || !reachesAnEnd ? "wait" : "good", headline, causes: listed };
}
