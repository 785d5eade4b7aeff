// What a button or a key can do. controls.js and keyboard.js say which does what.

import { send } from "./commands.js";
import { seek, seekDoubt, seekNextMark, seekPreviousMark, selectNewTarget, step } from "./navigation.js";
import { togglePlaying } from "./playback.js";
import { viewer } from "./render.js";
import { lastFrame, selectedBox, state } from "./state.js";
import { byId } from "./views/dom.js";

// Frames in a jump, and in a step with Shift held.
const JUMP_FRAMES = 10;
// The factor of one press of a zoom button or key.
const ZOOM_STEP = 1.5;

/**
 * Each is given the click or the key press, because Shift changes some of them.
 * @satisfies {Record<string, (event: MouseEvent | KeyboardEvent) => void>}
 */
export const actions = {
  // Moving through a recording.
  stepBack: (event) => step(-stepSize(event)),
  stepOn: (event) => step(stepSize(event)),
  jumpBack: () => step(-JUMP_FRAMES),
  jumpOn: () => step(JUMP_FRAMES),
  seekStart: () => seek(0),
  seekEnd: () => seek(lastFrame()),
  seekPreviousMark,
  seekNextMark,
  seekDoubt: (event) => seekDoubt({ backwards: event.shiftKey }),
  togglePlaying,

  // Tracking.
  toggleTracking: () => send(state.session.running ? "stop" : "track"),
  trackBackwards: () => send("back"),
  cancelOrStop,

  // Editing.
  selectNewTarget,
  markAbsent: () => send("mark"),
  deleteMark: () => send("unmark"),
  removeTarget: () => send("remove"),
  undo: (event) => send(event.shiftKey ? "redo" : "undo"),
  redo: () => send("redo"),

  // Zooming.
  zoomIn: () => viewer.zoomBy(ZOOM_STEP),
  zoomOut: () => viewer.zoomBy(1 / ZOOM_STEP),
  zoomToTarget,
  zoomToFit: () => viewer.zoomToFit(),

  // Dialogs.
  openExports: () => byId("exports").showModal(),
  openShortcuts: () => byId("shortcuts").showModal(),
};

function stepSize(event) {
  return event.shiftKey ? JUMP_FRAMES : 1;
}

function cancelOrStop() {
  if (viewer.isDrawing) {
    viewer.cancelDrawing();
  } else if (!state.session.live) {
    send("stop");
  }
}

function zoomToTarget() {
  const box = selectedBox();
  if (box) {
    viewer.zoomTo(box);
  }
}
