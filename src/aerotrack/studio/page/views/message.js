// The message over the frame, for errors and refusals.

import { byId } from "./dom.js";

// How long it stays.
const SHOWN_MS = 8000;

let hidingTimer;

/**
 * Shows a message for a while, in place of any earlier one.
 * @param {string} text
 */
export function showMessage(text) {
  const message = byId("message");
  message.textContent = text;
  message.hidden = false;
  clearTimeout(hidingTimer);
  hidingTimer = setTimeout(() => {
    message.hidden = true;
  }, SHOWN_MS);
}
