// What the export dialog shows.

import { byId } from "./dom.js";

const PARTIAL_NOTE = "Some frames are not tracked yet. Exports hold the finished frames round the first box.";

/**
 * Finds the button of each format. Its `data-kind` is the server's name for the format.
 * @returns {NodeListOf<HTMLButtonElement>}
 */
export function formatButtons() {
  return document.querySelectorAll(".formats button");
}

/**
 * Shows the command line, and a warning if an export would lack frames.
 * @param {import("../api.js").Session} session
 */
export function showExportNotes({ command, pending }) {
  byId("command").textContent = command;
  byId("partial").textContent = pending ? PARTIAL_NOTE : "";
}

/**
 * Disables the formats while the server writes one, and says so. `showExportNotes` replaces those words.
 * @param {boolean} preparing
 */
export function showPreparing(preparing) {
  for (const button of formatButtons()) {
    button.disabled = preparing;
  }
  if (preparing) {
    byId("partial").textContent = "Preparing…";
  }
}

/**
 * Says on the button whether the command line has been copied.
 * @param {boolean} copied
 */
export function showCopied(copied) {
  byId("copy").textContent = copied ? "Copied" : "Copy";
}
