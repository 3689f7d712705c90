// Places a graph in columns, so that records flow from left to right and few edges cross.

export const NODE_WIDTH = 184;
export const NODE_HEIGHT = 66;
/** Before a column: room for a rate, and where edges fan out or in, for their bends too. */
const NARROW_GAP = 76;
const WIDE_GAP = 150;
const ROW_GAP = 16;
const MARGIN = 22;
const SWEEPS = 8;

/** @typedef {{from: number, to: number}} Link */
/**
 * A node, or the place where a long edge passes through a column.
 * @typedef {{column: number, height: number, x: number, y: number, before: Slot[], after: Slot[]}} Slot
 */

/**
 * Each node's column. An edge that closes a cycle is not counted.
 * @param {number[]} ids
 * @param {Link[]} links
 */
function columnsOf(ids, links) {
  const feeders = Map.groupBy(links, (link) => link.to);
  /** @type {Map<number, number>} */
  const columns = new Map();
  const visit = (/** @type {number} */ id) => {
    if (!columns.has(id)) {
      columns.set(id, -1);
      columns.set(id, 1 + Math.max(-1, ...(feeders.get(id) ?? []).map((link) => visit(link.from))));
    }
    return columns.get(id) ?? 0;
  };
  ids.forEach(visit);
  // A source stands next to the first that reads it.
  for (const [id, outgoing] of Map.groupBy(links, (link) => link.from)) {
    if (!feeders.has(id)) columns.set(id, Math.min(...outgoing.map((link) => visit(link.to))) - 1);
  }
  return columns;
}

/**
 * Moves each slot as near to its wish as the order and the gaps allow: neighbours that would overlap are
 * pooled, and share their mean.
 * @param {Slot[]} column
 * @param {Map<Slot, number>} wishes
 */
function settle(column, wishes) {
  /** @type {{sum: number, members: [Slot, number][]}[]} */
  const pools = [];
  let stacked = 0;
  for (const slot of column) {
    const offset = stacked + slot.height / 2;
    stacked += slot.height + ROW_GAP;
    /** @type {(typeof pools)[number]} */
    let pool = { sum: (wishes.get(slot) ?? 0) - offset, members: [[slot, offset]] };
    for (
      let last = pools.at(-1);
      last && last.sum / last.members.length > pool.sum / pool.members.length;
      last = pools.at(-1)
    ) {
      pool = { sum: last.sum + pool.sum, members: last.members.concat(pool.members) };
      pools.pop();
    }
    pools.push(pool);
  }
  for (const { sum, members } of pools) {
    for (const [slot, offset] of members) slot.y = sum / members.length + offset;
  }
}

/** @param {Slot[][]} columns */
function arrange(columns) {
  for (const column of columns) settle(column, new Map());
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const forwards = sweep % 2 === 0;
    for (const column of forwards ? columns : columns.toReversed()) {
      const wishes = new Map(
        column.map((slot) => {
          const near = forwards ? slot.before : slot.after;
          return [slot, near.length > 0 ? near.reduce((sum, it) => sum + it.y, 0) / near.length : slot.y];
        }),
      );
      column.sort((a, b) => (wishes.get(a) ?? 0) - (wishes.get(b) ?? 0));
      settle(column, wishes);
    }
  }
  let left = MARGIN - NARROW_GAP;
  for (const column of columns) {
    const isBent = column.some((slot) => slot.before.some((it) => Math.abs(it.y - slot.y) > ROW_GAP));
    left += isBent ? WIDE_GAP : NARROW_GAP;
    for (const slot of column) slot.x = left;
    left += NODE_WIDTH;
  }
}

/**
 * Gives each node's slot, and the slots that each link passes. `x` is a slot's left and `y` its middle.
 * @param {number[]} ids
 * @param {Link[]} links
 */
export function layOut(ids, links) {
  /** @type {Slot[]} */
  const slots = [];
  /** @type {(column: number, height: number) => Slot} */
  const add = (column, height) => {
    const slot = {
      column,
      height,
      x: 0,
      y: 0,
      before: [],
      after: [],
    };
    slots.push(slot);
    return slot;
  };
  const columns = columnsOf(ids, links);
  /** @type {Slot[]} By id. */
  const nodes = [];
  for (const id of ids) nodes[id] = add(columns.get(id) ?? 0, NODE_HEIGHT);

  const routes = links.map(({ from, to }) => {
    const route = [nodes[from]];
    for (let column = nodes[from].column + 1; column < nodes[to].column; column++) route.push(add(column, 0));
    route.push(nodes[to]);
    for (let i = 1; i < route.length && nodes[from].column < nodes[to].column; i++) {
      route[i - 1].after.push(route[i]);
      route[i].before.push(route[i - 1]);
    }
    return route;
  });

  arrange([...Map.groupBy(slots, (slot) => slot.column).values()].sort((a, b) => a[0].column - b[0].column));
  const top = slots.reduce((least, slot) => Math.min(least, slot.y - slot.height / 2), Infinity);
  let width = 0;
  let height = 0;
  for (const slot of slots) {
    slot.y = Math.round(slot.y - top + MARGIN);
    width = Math.max(width, slot.x + NODE_WIDTH + MARGIN);
    height = Math.max(height, slot.y + slot.height / 2 + MARGIN);
  }
  return { nodes, routes, width, height };
}
