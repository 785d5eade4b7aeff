// Hands the state to the parts of the screen.

import { lastFrame, selectedBox, selectedMarks, selectedTarget, state } from "./state.js";
import { byId } from "./views/dom.js";
import { showExportNotes } from "./views/export-dialog.js";
import { showTools } from "./views/header.js";
import { showMarkButtons, TargetList } from "./views/targets-panel.js";
import { Timeline } from "./views/timeline.js";
import { showTrackerPanel } from "./views/tracker-panel.js";
import { showPlayButton, showPosition } from "./views/transport.js";
import { Viewer } from "./views/viewer.js";
import { showWhy } from "./views/why-panel.js";

const FIRST_BOX_HINT = "Drag a box round the target, or click it. Scroll to zoom.";

/** The frame with its boxes. */
export const viewer = new Viewer(byId("view"));
/** The lanes under the frame. */
export const timeline = new Timeline(byId("timeline"));
/** The targets in the side panel. */
export const targetList = new TargetList(byId("targets"));

/** Brings up to date all that does not depend on the picture. */
export function render() {
  const { session, wantedFrame, selectedId, playing } = state;
  showTools(session);
  showTrackerPanel(session);
  showExportNotes(session);
  targetList.show(session.targets, selectedId);
  showMarkButtons(selectedMarks(), wantedFrame);
  timeline.show(session, wantedFrame, selectedId);
  showPlayButton(playing);
  byId("hint").textContent = selectedTarget() ? "" : FIRST_BOX_HINT;
}

/**
 * Puts the state's picture on screen, with all that describes it.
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
  showWhy(picture, selectedId);
  showPosition(picture, lastFrame());
  // Tests and benchmarks wait for this.
  document.body.dataset.frame = picture.frame;
}
