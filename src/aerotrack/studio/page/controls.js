// What the buttons, the fields and the canvases do. One that is clicked gives up the focus, so that shortcuts work
// again. One that is typed in keeps it until Enter, so that no letter is taken for a shortcut.

import { actions } from "./actions.js";
import { markOrSelect, send, sendLabel } from "./commands.js";
import { catchUp, seek, select } from "./navigation.js";
import { targetList, timeline, viewer } from "./render.js";
import { selectedTarget, state } from "./state.js";
import { byId, isRepeatedClick, onPress } from "./views/dom.js";

// By the button's id in index.html.
const BUTTONS = {
  undo: actions.undo,
  redo: actions.redo,
  exporting: actions.openExports,
  help: actions.openShortcuts,

  out: actions.zoomOut,
  in: actions.zoomIn,
  near: actions.zoomToTarget,
  fit: actions.zoomToFit,

  back: actions.trackBackwards,
  track: actions.toggleTracking,
  add: actions.selectNewTarget,
  absent: actions.markAbsent,
  unmark: actions.deleteMark,

  previous: actions.stepBack,
  play: actions.togglePlaying,
  next: actions.stepOn,
  doubt: actions.seekDoubt,
};

// A double-click on one of these is one press. The first click may also have removed what stood in its place.
const PRESSED_ONCE = ["track", "back", "absent", "unmark"];

/** Makes the page answer the pointer and its fields. Call it once. */
export function connectControls() {
  for (const [id, action] of Object.entries(BUTTONS)) {
    onPress(byId(id), (event) => {
      if (!(isRepeatedClick(event) && PRESSED_ONCE.includes(id))) {
        action(event);
      }
    });
  }
  connectFrameField();
  connectViews();
}

function connectFrameField() {
  const field = byId("frame");
  field.addEventListener("change", () => {
    const frame = Math.round(field.valueAsNumber);
    seek(Number.isNaN(frame) ? state.wantedFrame : frame);
  });
}

function connectViews() {
  viewer.onMark = markOrSelect;
  byId("view").addEventListener("pointerup", catchUp);

  timeline.onSeek = (frame, id) => {
    // A new target stays selected on the way to the frame where it enters.
    if (id !== undefined && selectedTarget()) {
      state.selectedId = id;
    }
    seek(frame);
  };

  targetList.onSelect = select;
  targetList.onRename = sendLabel;
  targetList.onRemove = (id) => send("remove", { id });
}
