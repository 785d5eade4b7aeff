// Where the person is looking: choosing a frame or a target, and loading the picture for it.

import { fetchDoubt, fetchPicture, Unavailable } from "./api.js";
import { render, renderPicture, viewer } from "./render.js";
import { isDraft, lastFrame, selectedMarks, state } from "./state.js";
import { clamp, uniqueName } from "./util.js";
import { showMessage } from "./views/message.js";

// Stands for a new target in the page's address.
const NEW_TARGET = "new";

// Settles once the picture that was last asked for has loaded.
let lastLoad = Promise.resolve();
// Whether that load has yet to begin. It will then be for the newest wish.
let loadIsWaiting = false;
// Whether the picture on screen is not the one that was last asked for, and no load is under way for that.
let isBehind = false;
// Each search for a doubt starts from where the one before it ended.
let lastSearch = Promise.resolve();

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
export function seekDoubt({ backwards }) {
  lastSearch = lastSearch.then(() => goToDoubt(backwards)).catch((error) => showMessage(error.message));
}

async function goToDoubt(backwards) {
  const { wantedFrame, selectedId } = state;
  const doubt = await fetchDoubt(wantedFrame, idOnServer(), backwards);
  // A box that is being drawn, or is about to be, is for the target that the person has chosen.
  if (viewer.isDrawing || state.selectedId !== selectedId) {
    return;
  }
  if (!doubt) {
    showMessage(`There is no doubtful frame${state.session.pending ? " among those that are tracked so far" : ""}.`);
    return;
  }
  const [frame, id] = doubt;
  const direction = Math.sign(frame - wantedFrame || id - idOnServer());
  if (direction === 0) {
    showMessage("This is the only doubt.");
  } else if (direction === (backwards ? 1 : -1)) {
    showMessage(
      backwards ? "No doubt begins earlier, so this is the last." : "No doubt begins later, so this is the first.",
    );
  }
  state.selectedId = id;
  seek(frame);
}

function idOnServer() {
  return isDraft(state.selectedId) ? null : state.selectedId;
}

/**
 * Makes this the target that edits apply to.
 * @param {number | string} id
 * @returns {Promise<void>} Settles once its diagnostics have loaded.
 */
export function select(id) {
  state.selectedId = id;
  render();
  return refreshPicture();
}

/** Selects a draft. The first box that is drawn makes the target, and the server gives it an id. */
export function selectNewTarget() {
  select(uniqueName());
}

/** Reads the frame and the target from the end of the page's address, as in "#250,2", so that a reload keeps them. */
export function restorePlace() {
  const { live, targets } = state.session;
  const [, frame = "0", target] = location.hash.match(/(\d+)(?:,(\w+))?/) ?? [];
  state.wantedFrame = live ? 0 : clamp(Number(frame), 0, lastFrame());
  const selected = target ? targets.find(({ id }) => String(id) === target) : targets[0];
  state.selectedId = selected?.id ?? state.selectedId;
}

function rememberPlace() {
  const place = [state.picture.frame];
  if (state.session.targets.length > 0) {
    place.push(idOnServer() ?? NEW_TARGET);
  }
  history.replaceState(null, "", `#${place.join(",")}`);
}

/**
 * Loads the picture that the state asks for. One request runs at a time, and the next is for the newest wish only.
 * @returns {Promise<void>} Settles once this wish, or a later one, has been met.
 */
export function refreshPicture() {
  if (!loadIsWaiting) {
    loadIsWaiting = true;
    lastLoad = lastLoad.then(load, load);
  }
  return lastLoad;
}

/** Loads the picture, if the last try was held back by a drag or got no answer. */
export function catchUp() {
  if (isBehind) {
    refreshPicture();
  }
}

async function load() {
  loadIsWaiting = false;
  isBehind = mustHoldStill();
  if (isBehind) {
    return;
  }
  const isLatest = wantsLatest();
  let picture;
  try {
    picture = await fetchPicture(idOnServer(), isLatest ? "latest" : state.wantedFrame);
  } catch (error) {
    // A server that is away has a notice of its own.
    isBehind = error instanceof Unavailable;
    if (!isBehind) {
      showMessage(error.message);
    }
    return;
  }
  const hasMovedAway = isLatest && !wantsLatest();
  isBehind = hasMovedAway || mustHoldStill();
  if (!isBehind) {
    present(picture, isLatest);
  }
}

function wantsLatest() {
  return state.following || state.session.live;
}

/** A box belongs to the frame that it is drawn on, so that stays: on a live source, until the server has the box. */
function mustHoldStill() {
  return viewer.isDrawing || (state.session.live && state.outbox.some(({ verb }) => verb === "mark"));
}

function present(picture, isLatest) {
  const isAnotherFrame = picture.frame !== state.picture?.frame;
  state.picture = picture;
  if (isAnotherFrame) {
    state.frameChangedAt = performance.now();
    state.pictureIsOld = false;
  }
  if (isLatest) {
    state.wantedFrame = picture.frame;
  }
  renderPicture(isAnotherFrame);
  if (!state.playing && !isLatest) {
    rememberPlace();
  }
  render();
}
