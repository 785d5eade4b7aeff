// What the buttons, the fields and the canvases do. Each gives up the focus after use, so that shortcuts work again.

import { actions } from "./actions.js";
import { markOrSelect, send } from "./commands.js";
import { seek, select } from "./navigation.js";
import { targetList, timeline, viewer } from "./render.js";
import { state } from "./state.js";
import { byId, onPress } from "./views/dom.js";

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

/** Makes the page answer the pointer and its fields. Call it once. */
export function connectControls() {
  for (const [id, action] of Object.entries(BUTTONS)) {
    onPress(byId(id), action);
  }
  connectFields();
  connectViews();
}

function connectFields() {
  byId("frame").addEventListener("change", ({ target: field }) => {
    field.blur();
    const frame = Math.round(field.valueAsNumber);
    seek(Number.isNaN(frame) ? 0 : frame);
  });
  byId("tracker").addEventListener("change", ({ target: menu }) => {
    menu.blur();
    send("tracker", { text: menu.value });
  });
}

function connectViews() {
  byId("view").addEventListener("pointerdown", () => document.activeElement.blur());
  viewer.onMark = markOrSelect;

  timeline.onSeek = (frame, id) => {
    state.selectedId = id ?? state.selectedId;
    seek(frame);
  };

  targetList.onSelect = select;
  targetList.onRename = (id, text) => send("label", { id, text });
  targetList.onRemove = (id) => send("remove", { id });
}
