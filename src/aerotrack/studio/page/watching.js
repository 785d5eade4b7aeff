// Keeping the page up to date with the server: its tracking, other tabs' edits, and whether it is there at all.

import { fetchPulse, fetchSession, NO_ANSWER } from "./api.js";
import { catchUp, refreshPicture } from "./navigation.js";
import { render, viewer } from "./render.js";
import { adoptSession, state } from "./state.js";
import { sleep } from "./util.js";
import { showNotice } from "./views/notice.js";

// The pause between looks at the server while it is idle,
const IDLE_POLL_MS = 500;
// while it tracks a recording,
const RECORDING_POLL_MS = 130;
// and on a live source, where each look brings a frame: about 30 a second.
const LIVE_POLL_MS = 33;

// A link that has broken may never say so. A server that takes longer than this is taken to be away.
const PATIENCE_MS = 3000;
// A live picture that is older than this is not live. The server, which can say why, notices a stopped stream sooner.
const STALE_PICTURE_MS = 3000;

/**
 * Fetches the session that the page starts with, and says why for as long as that fails.
 * @returns {Promise<import("./api.js").Session>}
 */
export async function firstSession() {
  while (true) {
    try {
      return await fetchSession();
    } catch (error) {
      showNotice([error.message]);
      await sleep(IDLE_POLL_MS);
    }
  }
}

/** Looks at the server for as long as the page is open. Call it once. */
export async function watchServer() {
  if (state.session.live) {
    setInterval(checkPictureAge, IDLE_POLL_MS);
  }
  while (true) {
    await sleep(pause());
    await look();
  }
}

function pause() {
  if (state.silence || !state.session.running) {
    return IDLE_POLL_MS;
  }
  return state.session.live ? LIVE_POLL_MS : RECORDING_POLL_MS;
}

async function look() {
  const before = state.session;
  const patience = setTimeout(() => noteSilence(NO_ANSWER), PATIENCE_MS);
  let session;
  try {
    session = (await mayHaveChanged()) ? await fetchSession() : null;
  } catch (error) {
    noteSilence(error.message);
    return;
  } finally {
    clearTimeout(patience);
  }
  noteSilence("");
  // If a command was answered meanwhile, its reply may be newer than this one.
  if (session && state.session === before) {
    show(session);
  } else {
    catchUp();
  }
}

async function mayHaveChanged() {
  if (state.session.running || state.silence) {
    return true;
  }
  const pulse = await fetchPulse();
  return Object.entries(pulse).some(([name, value]) => state.session[name] !== value);
}

async function show(session) {
  adoptSession(session);
  render();
  await refreshPicture();
  if (!state.session.running) {
    state.following = false;
  }
}

function noteSilence(reason) {
  if (state.silence !== reason) {
    state.silence = reason;
    render();
  }
}

function checkPictureAge() {
  if (viewer.isDrawing) {
    // The picture is held on purpose.
    state.frameChangedAt = performance.now();
  } else if (performance.now() - state.frameChangedAt > STALE_PICTURE_MS) {
    state.pictureIsOld = true;
  }
  render();
}
