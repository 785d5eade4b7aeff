// What the page knows. The server holds the project, and the page holds only where the person is looking.

import { uniqueName } from "./util.js";

/** The one state of the page. Call `render` after changing it. */
export const state = {
  /** @type {import("./api.js").Session} The server's last word. It is replaced whole, and never edited. */
  session: null,
  /** @type {?import("./api.js").Picture} The frame that is on screen. */
  picture: null,
  /** The frame that was asked for. The picture lags behind it while it loads. */
  wantedFrame: 0,
  /** @type {number | string} The target that edits apply to. A new one is a draft, with a name but no id yet. */
  selectedId: uniqueName(),
  /** Whether the view keeps to the frame that was last tracked. */
  following: false,
  /** Whether the recording is playing at its own pace. */
  playing: false,
  /** A tracker that was picked in the menu, and waits for a yes or a no. */
  proposedTracker: "",
  /** @type {import("./api.js").Command[]} Those that the server has yet to answer, the oldest first. */
  outbox: [],
  /** Why the first of those is being sent again, if it is. */
  savingFault: "",
  /** Why the last look at the server failed, if it did. */
  silence: "",
  /** When the picture last became that of another frame, by `performance.now`. */
  frameChangedAt: 0,
  /** Whether that is too long ago for a live source. */
  pictureIsOld: false,
};

/**
 * Says whether a target has no id from the server yet.
 * @param {number | string} id
 * @returns {boolean}
 */
export function isDraft(id) {
  return typeof id === "string";
}

// The target that was selected until it was removed, and the draft that took its place.
let removed = null;

/**
 * Takes the server's word. If the selected target is gone, the next box makes a new one, unless an undo brings it back.
 * @param {import("./api.js").Session} session
 */
export function adoptSession(session) {
  state.session = session;
  if (removed?.draft === state.selectedId && session.targets.some(({ id }) => id === removed.id)) {
    state.selectedId = removed.id;
  } else if (!isDraft(state.selectedId) && !selectedTarget()) {
    removed = { id: state.selectedId, draft: uniqueName() };
    state.selectedId = removed.draft;
  }
}

/**
 * Lists the targets, each with the label that was last typed for it, though that may not be saved yet.
 * @returns {{id: number, label: string}[]}
 */
export function labelledTargets() {
  const typed = new Map(state.outbox.filter(({ verb }) => verb === "label").map(({ id, text }) => [id, text]));
  return state.session.targets.map(({ id, label }) => ({ id, label: typed.get(id) ?? label }));
}

/**
 * Says whether a live source's picture stands still, so that nothing on it tells of the present.
 * @returns {boolean}
 */
export function isFrozen() {
  const { session, silence, pictureIsOld } = state;
  return session.live && (!session.running || silence !== "" || pictureIsOld);
}

/**
 * Finds the selected target.
 * @returns {import("./api.js").Target | undefined} Nothing for a new one that has no box yet.
 */
export function selectedTarget() {
  return state.session.targets.find(({ id }) => id === state.selectedId);
}

/**
 * Lists the selected target's marks, in the order of their frames.
 * @returns {import("./api.js").Mark[]}
 */
export function selectedMarks() {
  return selectedTarget()?.keys ?? [];
}

/**
 * Finds the selected target's box in the frame that is on screen.
 * @returns {import("./api.js").Box | undefined}
 */
export function selectedBox() {
  return state.picture?.targets.find(({ id }) => id === state.selectedId)?.box;
}

/**
 * Gives the number of a recording's last frame.
 * @returns {number}
 */
export function lastFrame() {
  return state.session.length - 1;
}
