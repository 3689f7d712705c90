// What weir tells the page, and how to ask. Times and ages are in milliseconds.

/**
 * @typedef {object} PlanNode
 * @property {"topic" | "stream" | "table" | "query" | "output"} kind
 * @property {string} name
 * @property {string | null} topic
 * @property {boolean} holdsOnlyDeadLetters
 * @property {string} note Its format, or a query's steps.
 * @property {string[]} sql
 * @property {boolean} hasState
 * @property {boolean} isTimed
 * @property {boolean} hasIdleTimeout
 */
/** @typedef {{from: number, to: number, isDeadLetters: boolean}} PlanEdge */
/** @typedef {{name: string, isOnKafka: boolean, nodes: PlanNode[], edges: PlanEdge[]}} Plan */

/** @typedef {{in: number, filtered: number, dead: number, written: number, failedExpressions: number}} Counts */
/** @typedef {{topic: string, partition: number, isInternal: boolean}} Place */
/** @typedef {Place & {watermark: number | null, heldBy: Place | null, waiting: number, nextDue: number | null}} Task */
/** @typedef {Place & {position: number, lag: number | null, isAwaited: boolean}} Input */
/** @typedef {[uptime: number, read: number, written: number, dead: number, lag: number | null]} Point */

/**
 * @typedef {object} NodeStatus
 * @property {Counts} total
 * @property {Counts} recent Within `Status.span`.
 * @property {Counts} sinceOutput
 * @property {number} inputAge
 * @property {number} outputAge
 * @property {number | null} lag
 * @property {number} waiting
 * @property {number} entries
 * @property {number} bytes
 * @property {number | null} restored From 0 to 1, during a restore.
 * @property {Task[]} tasks First the one that holds most back.
 */

/**
 * @typedef {object} Status
 * @property {number} now
 * @property {number} uptime
 * @property {number} span
 * @property {"starting" | "joining" | "restoring" | "running" | "standby" | "unreachable" | "stalled" | "stopping"} status
 * @property {boolean} isBlocked An output does not take what is written.
 * @property {Counts} total
 * @property {Counts} recent
 * @property {number | null} lag
 * @property {number | null} progress
 * @property {number | null} commitTime
 * @property {number} failedCommits
 * @property {NodeStatus[]} nodes
 * @property {number[]} edges Records within `span`.
 * @property {Input[]} inputs
 * @property {{at: number, message: string}[]} warnings
 * @property {Point[]} history
 */

/**
 * @typedef {object} Reason
 * @property {number} id
 * @property {number} node
 * @property {string} stage
 * @property {string} path
 * @property {string | null} reason Null for those beyond the limit on reasons.
 * @property {number} count
 * @property {number} firstSeen
 * @property {number} lastSeen
 */
/** @typedef {{time: number | null, cells: [name: string, text: string][]}} Row */

/** @typedef {{plan: Plan, status: Status, reasons: Reason[]}} View */

const PATIENCE = 5000;

/** @param {string} name */
async function ask(name) {
  // Not the document's own address, which may hold a password.
  const address = new URL(`page/${name}`, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error(`weir answered ${response.status}`);
  return response.json();
}

/** @returns {Promise<Plan>} */
export const getPlan = () => ask("plan");
/** @returns {Promise<Status>} */
export const getStatus = () => ask("status");
/** @returns {Promise<Reason[]>} */
export const getReasons = () => ask("reasons");
/** @type {(node: number) => Promise<Row[]>} */
export const getResults = (node) => ask(`results/${node}`);
/** @type {(reason: number) => Promise<Row[]>} */
export const getLetters = (reason) => ask(`letters/${reason}`);
