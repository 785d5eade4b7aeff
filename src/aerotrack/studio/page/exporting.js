// What the export dialog does: downloading a format, and copying the command line.

import { prepareExport } from "./api.js";
import { exportDialog } from "./render.js";
import { state } from "./state.js";
import { sleep } from "./util.js";
import { byId, element, onPress } from "./views/dom.js";

// How often an export looks whether the edits before it are saved.
const WAITING_MS = 50;

/** Makes the dialog's buttons work. Call it once. */
export function connectExportDialog() {
  exportDialog.onChoose = download;
  onPress(byId("copy"), copyCommand);
}

async function download(kind) {
  exportDialog.showPreparing();
  // Where edits cannot be saved, an export is the way to rescue the rest.
  while (state.outbox.length > 0 && !state.savingFault && !state.silence) {
    await sleep(WAITING_MS);
  }
  const caveat = state.outbox.length > 0 ? "It lacks the edits that are not saved yet." : "";
  try {
    const { name, address, summary } = await prepareExport(kind);
    element("a", { href: address, download: name }).click();
    exportDialog.showOutcome(`${name} ${summary} ${caveat}`.trim(), { failed: false });
  } catch (error) {
    exportDialog.showOutcome(error.message, { failed: true });
  }
}

async function copyCommand() {
  await navigator.clipboard.writeText(byId("command").textContent);
  exportDialog.showCopied(true);
}
