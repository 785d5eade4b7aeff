// The bar over the timeline: the play button, the frame's number and its time.

import { clockText } from "../util.js";
import { byId, setUnlessFocused } from "./dom.js";

// Hundredths of a second tell frames apart, at up to 100 frames a second.
const CLOCK_DECIMALS = 2;

/**
 * Makes the button say what a press will do.
 * @param {boolean} playing
 */
export function showPlayButton(playing) {
  byId("play").textContent = playing ? "Pause" : "Play";
}

/**
 * Shows where a picture is in the recording.
 * @param {import("../api.js").Picture} picture
 * @param {number} lastFrame
 */
export function showPosition({ frame, time }, lastFrame) {
  setUnlessFocused(byId("frame"), frame);
  byId("clock").textContent = `of ${lastFrame} · ${clockText(time, CLOCK_DECIMALS)}`;
}
