// Small functions of numbers, boxes and time. They know nothing of the page.

/** @typedef {import("./api.js").Box} Box */
/** @typedef {import("./api.js").Point} Point */

/** Browsers count time in milliseconds, and the server in seconds. */
export const MS_A_SECOND = 1000;
const SECONDS_A_MINUTE = 60;

/**
 * Keeps a value between two limits.
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Measures the straight line between two points.
 * @param {Point} from
 * @param {Point} to
 * @returns {number}
 */
export function distance([fromX, fromY], [toX, toY]) {
  return Math.hypot(toX - fromX, toY - fromY);
}

/**
 * Makes the box that has these opposite corners.
 * @param {Point} from
 * @param {Point} to
 * @returns {Box}
 */
export function boxBetween([fromX, fromY], [toX, toY]) {
  const left = Math.min(fromX, toX);
  const top = Math.min(fromY, toY);
  return [left, top, Math.abs(toX - fromX), Math.abs(toY - fromY)];
}

/**
 * Finds a box's middle.
 * @param {Box} box
 * @returns {Point}
 */
export function boxCentre([left, top, width, height]) {
  return [left + width / 2, top + height / 2];
}

/**
 * Says whether a point is in a box, or on its edge.
 * @param {Box} box
 * @param {Point} point
 * @returns {boolean}
 */
export function boxHolds([left, top, width, height], [x, y]) {
  return x >= left && x <= left + width && y >= top && y <= top + height;
}

/**
 * Writes a time in minutes and seconds, such as "1:02.50".
 * @param {number} seconds
 * @param {number} decimals
 * @returns {string}
 */
export function clockText(seconds, decimals) {
  // Rounded first, or a time just short of a minute would have 60 seconds.
  const rounded = Number(seconds.toFixed(decimals));
  const minutes = Math.floor(rounded / SECONDS_A_MINUTE);
  const rest = (rounded % SECONDS_A_MINUTE).toFixed(decimals);
  const width = decimals > 0 ? "00.".length + decimals : "00".length;
  return `${minutes}:${rest.padStart(width, "0")}`;
}

/**
 * Makes up a name that no other tab will.
 * @returns {string}
 */
export function uniqueName() {
  return crypto.randomUUID();
}

/**
 * Waits.
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
