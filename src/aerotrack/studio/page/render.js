// Hands the state to the parts of the screen.

import { isFrozen, labelledTargets, lastFrame, selectedBox, selectedMarks, selectedTarget, state } from "./state.js";
import { byId } from "./views/dom.js";
import { ExportDialog } from "./views/export-dialog.js";
import { showTools } from "./views/header.js";
import { showNotice } from "./views/notice.js";
import { showMarkButtons, TargetList } from "./views/targets-panel.js";
import { Timeline } from "./views/timeline.js";
import { showProposal, showTrackerPanel } from "./views/tracker-panel.js";
import { showPlayButton, showPosition } from "./views/transport.js";
import { Viewer } from "./views/viewer.js";
import { showWhy } from "./views/why-panel.js";

const FIRST_BOX_HINT = "Drag a box round the target, or click it. Scroll to zoom.";
const OLD_PICTURE_NOTICE = "This picture is not live: no newer frame has reached the page.";

/** The frame with its boxes. */
export const viewer = new Viewer(byId("view"));
/** The lanes under the frame. */
export const timeline = new Timeline(byId("timeline"));
/** The targets in the side panel. */
export const targetList = new TargetList(byId("targets"));
/** The dialog with the formats. */
export const exportDialog = new ExportDialog();

/** Brings up to date all but the picture itself. */
export function render() {
  const { session, picture, wantedFrame, selectedId, playing } = state;
  showTools(session);
  showNotice(troubles());
  showTrackerPanel(session, interruption());
  showProposal(state.proposedTracker, session.tracker);
  exportDialog.show(session);
  targetList.show(labelledTargets(), selectedId);
  showMarkButtons(selectedMarks(), wantedFrame);
  timeline.show(session, wantedFrame, selectedId);
  showPlayButton(playing);
  byId("hint").textContent = selectedTarget() ? "" : FIRST_BOX_HINT;
  viewer.showFrozen(isFrozen());
  if (picture) {
    showWhy(picture, selectedId, isFrozen());
  }
}

/** Lists what is wrong just now, in sentences. */
function troubles() {
  const { session, silence, savingFault } = state;
  const obstacle = silence || savingFault;
  if (obstacle) {
    return [obstacle, unsavedNotice()];
  }
  return [session.fault, session.running && isFrozen() ? OLD_PICTURE_NOTICE : ""];
}

function unsavedNotice() {
  const edits = state.outbox.filter(({ verb }) => verb !== "track" && verb !== "stop");
  // The letters of one label are one edit.
  const { size } = new Set(edits.map(({ typing, serial }) => typing ?? serial));
  if (size === 0) {
    return "";
  }
  return `${size === 1 ? "1 edit is" : `${size} edits are`} not saved. This page keeps trying while it is open.`;
}

/** Gives the words that take the place of the tracker's progress while that cannot be vouched for. */
function interruption() {
  const { session, silence, savingFault, outbox } = state;
  if (silence) {
    return "No connection";
  }
  if (savingFault) {
    return "Not saved";
  }
  if (session.live) {
    const holding = viewer.isDrawing ? "Held while you draw" : "";
    return isFrozen() ? "No signal" : holding;
  }
  return outbox.length > 0 ? "Saving…" : "";
}

/**
 * Puts the state's picture on screen, with its boxes and its place. Call `render` after it.
 * @param {boolean} isAnotherFrame Whether it shows a different frame. Only then does the view pan after the target.
 */
export function renderPicture(isAnotherFrame) {
  const { session, picture, selectedId } = state;
  const labels = new Map(session.targets.map(({ id, label }) => [id, label]));
  viewer.show(picture, labels, selectedId);
  const box = selectedBox();
  if (isAnotherFrame && box) {
    viewer.keepInView(box);
  }
  showPosition(picture, lastFrame());
  // Tests and benchmarks wait for this.
  document.body.dataset.frame = picture.frame;
}
