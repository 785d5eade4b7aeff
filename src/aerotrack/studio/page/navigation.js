// Where the person is looking: choosing a frame or a target, and loading the picture for it.

import { fetchDoubt, fetchPicture } from "./api.js";
import { render, renderPicture, viewer } from "./render.js";
import { lastFrame, selectedMarks, state } from "./state.js";
import { clamp } from "./util.js";
import { showMessage } from "./views/message.js";

// Whether a picture has been asked for since the last request began.
let pictureIsStale = false;
// The promise of `loadWhileStale`, while that runs.
let loading = null;

/**
 * Goes to a frame, and stops playing or following.
 * @param {number} frame It is kept within the recording.
 * @returns {Promise<void>} Settles once the picture has loaded.
 */
export function seek(frame) {
  state.following = false;
  state.playing = false;
  state.wantedFrame = clamp(frame, 0, lastFrame());
  render();
  return refreshPicture();
}

/**
 * Goes some frames on.
 * @param {number} frames Negative to go back.
 */
export function step(frames) {
  seek(state.wantedFrame + frames);
}

/** Goes to the selected target's next mark, if it has one. */
export function seekNextMark() {
  const mark = selectedMarks().find(({ frame }) => frame > state.wantedFrame);
  seek(mark?.frame ?? state.wantedFrame);
}

/** Goes to the selected target's previous mark, if it has one. */
export function seekPreviousMark() {
  const mark = selectedMarks().findLast(({ frame }) => frame < state.wantedFrame);
  seek(mark?.frame ?? state.wantedFrame);
}

/**
 * Goes to the next frame at which a target becomes uncertain or lost, and selects that target.
 * @param {{backwards: boolean}} options
 */
export async function seekDoubt({ backwards }) {
  const doubt = await fetchDoubt(state.wantedFrame, backwards);
  if (!doubt) {
    showMessage(`There is no doubtful frame ${backwards ? "before" : "after"} this one.`);
    return;
  }
  const [frame, id] = doubt;
  state.selectedId = id;
  await seek(frame);
}

/**
 * Makes this the target that edits apply to.
 * @param {number} id
 * @returns {Promise<void>} Settles once its diagnostics have loaded.
 */
export function select(id) {
  state.selectedId = id;
  render();
  return refreshPicture();
}

/** Selects an id that no target has. The first box that is drawn makes the target. */
export function selectNewTarget() {
  const ids = state.session.targets.map(({ id }) => id);
  select(Math.max(0, ...ids) + 1);
}

/** Reads the frame and the target from the end of the page's address, as in "#250,2", so that a reload keeps them. */
export function restorePlace() {
  const { live, targets } = state.session;
  const numbers = location.hash.match(/\d+/g) ?? [];
  const [frame = 0, id] = numbers.map(Number);
  state.wantedFrame = live ? frame : clamp(frame, 0, lastFrame());
  state.selectedId = id ?? targets[0]?.id ?? 1;
}

function rememberPlace() {
  history.replaceState(null, "", `#${state.picture.frame},${state.selectedId}`);
}

/**
 * Loads the picture that the state asks for. One request runs at a time, and the next is for the newest wish only.
 * @returns {Promise<void>} Settles once no wish is left.
 */
export function refreshPicture() {
  pictureIsStale = true;
  loading ??= loadWhileStale();
  return loading;
}

async function loadWhileStale() {
  while (pictureIsStale) {
    pictureIsStale = false;
    const isLatest = wantsLatest();
    const picture = await loadPicture(isLatest ? "latest" : state.wantedFrame);
    const hasMovedAway = isLatest && !wantsLatest();
    if (picture && !hasMovedAway && !mustHoldStill()) {
      present(picture, isLatest);
    }
  }
  loading = null;
}

async function loadPicture(frame) {
  try {
    return await fetchPicture(state.selectedId, frame);
  } catch (error) {
    showMessage(error.message);
    return null;
  }
}

function wantsLatest() {
  return state.following || state.session.live;
}

/** A box belongs to the frame that it is drawn on, so that stays: on a live source, until the server has the box. */
function mustHoldStill() {
  return viewer.isDrawing || (state.session.live && state.marksUnderWay > 0);
}

function present(picture, isLatest) {
  const isAnotherFrame = picture.frame !== state.picture?.frame;
  state.picture = picture;
  if (isLatest) {
    state.wantedFrame = picture.frame;
  }
  renderPicture(isAnotherFrame);
  if (!state.playing && !isLatest) {
    rememberPlace();
  }
  render();
}
