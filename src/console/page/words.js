// Numbers and times, as the page writes them.

const exact = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const small = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {number} number */
export const whole = (number) => exact.format(number);

/** @param {number} number */
export const short = (number) => (number < 10 ? small : compact).format(number);

/** @type {(number: number, noun: string) => string} */
export const countOf = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(count: number, millis: number) => string} */
export const rate = (count, millis) => `${short((1000 * count) / Math.max(millis, 1000))}/s`;

/** @param {number} fraction */
export const percent = (fraction) => `${Math.floor(100 * fraction)}%`;

/** @param {number} bytes */
export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${small.format(bytes / 1024 ** power)} ${units[power]}`;
}

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(Math.round(millis / 1000), 0);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${whole(Math.floor(seconds / 86400))} days`;
}

/** @param {number} age */
export const ago = (age) => (age < 2000 ? "just now" : `${duration(age)} ago`);

/**
 * In UTC, as weir's messages are. Today's date is left out.
 * @param {number} millis
 * @param {number} now
 */
export function instant(millis, now) {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) return `${millis} ms`;
  const [day, time] = date.toISOString().split("T");
  return `${new Date(now).toISOString().startsWith(day) ? "" : `${day} `}${time.slice(0, 8)} UTC`;
}

/** @param {import("./data.js").Place} place */
export const partitionName = (place) => `partition ${place.partition} of ${place.topic}`;
