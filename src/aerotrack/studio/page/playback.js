// Playing a recording at its own pace.

import { refreshPicture, seek } from "./navigation.js";
import { viewer } from "./render.js";
import { lastFrame, state } from "./state.js";
import { MS_A_SECOND, sleep } from "./util.js";

// Counts the times that playing has begun. A run that sees a later one leaves the playing to that.
let latestRun = 0;

/** Plays, or pauses if it is playing. */
export function togglePlaying() {
  if (state.playing) {
    pause();
  } else {
    play();
  }
}

/** Goes by the clock, so frames are skipped if they load too slowly. At the last frame, it starts from the first. */
async function play() {
  state.following = false;
  state.playing = true;
  latestRun += 1;
  const run = latestRun;
  const firstFrame = state.wantedFrame < lastFrame() ? state.wantedFrame : 0;
  const { fps } = state.session;
  const started = performance.now();

  while (state.playing && run === latestRun && !viewer.isDrawing) {
    const seconds = (performance.now() - started) / MS_A_SECOND;
    state.wantedFrame = Math.min(firstFrame + Math.floor(seconds * fps), lastFrame());
    await Promise.all([refreshPicture(), sleep(MS_A_SECOND / fps)]);
    if (state.wantedFrame === lastFrame()) {
      break;
    }
  }
  if (run === latestRun) {
    pause();
  }
}

/** Stops at the wanted frame, or at the one on screen if a box is being drawn on that. */
function pause() {
  seek(viewer.isDrawing ? state.picture.frame : state.wantedFrame);
}
