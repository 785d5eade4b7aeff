// The commands that the server has yet to take. They go one at a time, in order, and stay here until it has saved them.

import { postCommand, postCommandsOnLeaving, Unavailable } from "./api.js";
import { render } from "./render.js";
import { state } from "./state.js";
import { sleep } from "./util.js";

/** @typedef {import("./api.js").Command} Command */

// The pause before a command is sent again.
const RETRY_MS = 1000;

let lastSerial = 0;
// Settles once every command so far has been answered.
let lastDelivery = Promise.resolve();

/**
 * Sends a command after those before it, and again for as long as the server cannot be reached or cannot save.
 * @param {Command} command
 * @param {(reply: import("./api.js").Session) => void} onReply Called before the next command is sent.
 * @returns {Promise<void>} It is rejected if the server refuses the command.
 */
export function enqueue(command, onReply) {
  lastSerial += 1;
  const numbered = { ...command, serial: lastSerial };
  state.outbox.push(numbered);
  const delivery = lastDelivery.then(() => deliver(numbered, onReply));
  // The caller hears of a refusal, and the next command goes all the same.
  lastDelivery = delivery.catch(() => {});
  return delivery;
}

/**
 * Puts a label in place of the one that was typed a moment before, if that has not been sent yet.
 * @param {string} typing Names the visit to the field.
 * @param {string} text
 * @returns {boolean} Whether there was one.
 */
export function replaceWaitingLabel(typing, text) {
  // The first is on its way.
  const last = state.outbox.slice(1).at(-1);
  if (last?.typing !== typing) {
    return false;
  }
  last.text = text;
  return true;
}

/** Has a tab that is closed or reloaded send what is left, and ask first if that would fail. Call it once. */
export function guardLeaving() {
  window.addEventListener("beforeunload", (event) => {
    if (state.outbox.length > 0 && (state.silence || state.savingFault)) {
      event.preventDefault();
    }
  });
  window.addEventListener("pagehide", () => {
    if (state.outbox.length > 0) {
      postCommandsOnLeaving(state.outbox);
    }
  });
}

async function deliver(command, onReply) {
  try {
    onReply(await postUntilAnswered(command));
  } finally {
    state.outbox.shift();
    state.savingFault = "";
  }
}

async function postUntilAnswered(command) {
  while (true) {
    try {
      return await postCommand(command);
    } catch (error) {
      if (!(error instanceof Unavailable)) {
        throw error;
      }
      state.savingFault = error.message;
      render();
      await sleep(RETRY_MS);
    }
  }
}
