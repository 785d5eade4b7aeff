// Changing the project: sending commands to the server, and watching the tracking that they start.

import { fetchSession, postCommand } from "./api.js";
import { refreshPicture, select } from "./navigation.js";
import { render, viewer } from "./render.js";
import { selectedTarget, state } from "./state.js";
import { boxHolds, sleep } from "./util.js";
import { showMessage } from "./views/message.js";

// The pause between looks at the server while it tracks a recording,
const RECORDING_POLL_MS = 130;
// and a live source, where each look brings a frame: about 30 a second.
const LIVE_POLL_MS = 33;

// After these, the view keeps to the frame that was last tracked.
const FOLLOWED_VERBS = ["track", "back"];

// Each command waits for the one before, so the server gets them in the order that they were given.
let lastCommand = Promise.resolve();
let isWatching = false;

/**
 * Sends a command. It is about the selected target and the frame on screen, unless the details say otherwise.
 * @param {import("./api.js").Command["verb"]} verb
 * @param {Partial<import("./api.js").Command>} [details]
 * @returns {Promise<void>} Settles once the outcome is on screen. A refusal is shown as a message.
 */
export function send(verb, details = {}) {
  const command = { verb, id: state.selectedId, frame: state.picture?.frame ?? 0, ...details };
  lastCommand = lastCommand.then(() => carryOut(command));
  return lastCommand;
}

async function carryOut(command) {
  try {
    state.session = await postCommand(command);
    state.following = state.session.running && FOLLOWED_VERBS.includes(command.verb);
  } catch (error) {
    showMessage(error.message);
  }
  render();
  await refreshPicture();
  watchTracking();
}

/**
 * Marks the selected target where the person dragged or clicked.
 * A click in another target's box selects that one instead, unless the selected one still needs its first box.
 * @param {number} frame
 * @param {import("./views/gestures.js").Place} place
 */
export async function markOrSelect(frame, place) {
  state.marksUnderWay += 1;
  const other = place.point && otherTargetAt(place.point);
  if (other && selectedTarget()) {
    await select(other.id);
  } else {
    await send("mark", { frame, ...place });
  }
  state.marksUnderWay -= 1;
}

function otherTargetAt(point) {
  return state.picture.targets.find(({ id, box }) => id !== state.selectedId && boxHolds(box, point));
}

/** Keeps the page up to date for as long as the server is tracking. A call while it does so changes nothing. */
export async function watchTracking() {
  if (isWatching) {
    return;
  }
  isWatching = true;
  while (state.session.running) {
    await sleep(state.session.live ? LIVE_POLL_MS : RECORDING_POLL_MS);
    await updateSession();
    if (state.session.fault) {
      showMessage(state.session.fault);
    }
    if (!viewer.isDrawing && state.marksUnderWay === 0) {
      await refreshPicture();
    }
    render();
  }
  isWatching = false;
  state.following = false;
}

async function updateSession() {
  const commandBefore = lastCommand;
  let session;
  try {
    session = await fetchSession();
  } catch (error) {
    showMessage(error.message);
    session = { ...state.session, running: false };
  }
  await lastCommand;
  // If a command was given meanwhile, its reply may be newer than this one.
  if (lastCommand === commandBefore) {
    state.session = session;
  }
}
