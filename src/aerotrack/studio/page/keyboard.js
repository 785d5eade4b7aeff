// The keyboard's shortcuts. The dialog that lists them is in index.html.

import { actions } from "./actions.js";
import { select } from "./navigation.js";
import { state } from "./state.js";

// Keys are named as `keyName` gives them.
const KEYS_FOR_ANY_SOURCE = {
  n: actions.selectNewTarget,
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
  z: actions.zoomToTarget,
  0: actions.zoomToFit,
  "?": actions.openShortcuts,
  escape: actions.cancelOrStop,
  "ctrl+delete": actions.removeTarget,
};

const KEYS_FOR_A_RECORDING = {
  ...KEYS_FOR_ANY_SOURCE,

  arrowleft: actions.stepBack,
  d: actions.stepBack,
  arrowright: actions.stepOn,
  f: actions.stepOn,
  c: actions.jumpBack,
  v: actions.jumpOn,
  home: actions.seekStart,
  end: actions.seekEnd,
  e: actions.seekPreviousMark,
  r: actions.seekNextMark,
  u: actions.seekDoubt,
  " ": actions.togglePlaying,

  enter: actions.toggleTracking,
  b: actions.trackBackwards,

  o: actions.markAbsent,
  delete: actions.deleteMark,
  backspace: actions.deleteMark,
  "ctrl+z": actions.undo,
  "ctrl+y": actions.redo,
};

// These act once, however long their key is held. It may have gone down in a field or a dialog.
const UNREPEATED = [
  actions.toggleTracking,
  actions.trackBackwards,
  actions.cancelOrStop,
  actions.markAbsent,
  actions.deleteMark,
];

// A browser presses the button that has the focus with these.
const BUTTON_KEYS = [" ", "Enter"];

/** Makes the page answer its shortcuts. Call it once. */
export function connectKeyboard() {
  window.addEventListener("keydown", handleKey);
}

function handleKey(event) {
  // While letters are composed, as in Chinese or Japanese, Enter chooses them.
  if (event.key === "Enter" && event.target.matches("input") && !event.isComposing) {
    // Leaving a field commits its value.
    event.target.blur();
    return;
  }
  if (isForTheBrowser(event)) {
    return;
  }
  const action = actionFor(keyName(event));
  if (!action) {
    return;
  }
  event.preventDefault();
  if (!(event.repeat && UNREPEATED.includes(action))) {
    action(event);
  }
}

/** Says whether the key already has a meaning: in a field or a dialog, on a button, or with Alt. */
function isForTheBrowser(event) {
  const isInField = event.target.closest("input, select, #targets li") !== null;
  // An open dialog need not have the focus, as when the button that had it is disabled.
  const hasDialog = document.querySelector("dialog[open]") !== null;
  const pressesButton = event.target.matches("button") && BUTTON_KEYS.includes(event.key);
  return isInField || hasDialog || pressesButton || event.altKey;
}

/** Names a key in lower case. A Mac's Command key counts as Ctrl. */
function keyName(event) {
  const key = event.key.toLowerCase();
  return event.ctrlKey || event.metaKey ? `ctrl+${key}` : key;
}

/** Finds what a key does, if anything. A digit that is not a shortcut selects the target of that id. */
function actionFor(name) {
  const keys = state.session.live ? KEYS_FOR_ANY_SOURCE : KEYS_FOR_A_RECORDING;
  if (keys[name]) {
    return keys[name];
  }
  const target = state.session.targets.find(({ id }) => String(id) === name);
  return target ? () => select(target.id) : null;
}
