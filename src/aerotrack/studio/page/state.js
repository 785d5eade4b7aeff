// What the page knows. The server holds the project, and the page holds only where the person is looking.

/** The one state of the page. Call `render` after changing it. */
export const state = {
  /** @type {import("./api.js").Session} The server's last word. It is replaced whole, and never edited. */
  session: null,
  /** @type {?import("./api.js").Picture} The frame that is on screen. */
  picture: null,
  /** The frame that was asked for. The picture lags behind it while it loads. */
  wantedFrame: 0,
  /** The target that edits apply to. A new target has an id here before the server knows it. */
  selectedId: 1,
  /** Whether the view keeps to the frame that was last tracked. */
  following: false,
  /** Whether the recording is playing at its own pace. */
  playing: false,
  /** How many boxes or clicks the server has yet to answer. */
  marksUnderWay: 0,
};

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
