// What the export dialog does: downloading a format, and copying the command line.

import { DOWNLOAD_ADDRESS, prepareExport } from "./api.js";
import { render } from "./render.js";
import { state } from "./state.js";
import { byId, element, onPress } from "./views/dom.js";
import { formatButtons, showCopied, showPreparing } from "./views/export-dialog.js";
import { showMessage } from "./views/message.js";

/** Makes the dialog's buttons work. Call it once. */
export function connectExportDialog() {
  for (const button of formatButtons()) {
    button.addEventListener("click", () => download(button.dataset.kind));
  }
  onPress(byId("copy"), copyCommand);
  byId("exports").addEventListener("close", () => showCopied(false));
}

async function download(kind) {
  showPreparing(true);
  try {
    const fileName = await prepareExport(kind);
    const link = element("a", { href: DOWNLOAD_ADDRESS, download: fileName });
    link.click();
  } catch (error) {
    // The dialog would cover the message.
    byId("exports").close();
    showMessage(error.message);
  }
  showPreparing(false);
  render();
}

async function copyCommand() {
  await navigator.clipboard.writeText(state.session.command);
  showCopied(true);
}
