// The side panel that explains the selected target's state: its diagnostics and its response map.

import { byId, element } from "./dom.js";

// The diagnostics that are shown, in this order, if the tracker gives them.
const SIGNAL_TITLES = {
  variation: "L (variation)",
  gamma: "γ (aberrance)",
  mu: "μ (temporal)",
  peak: "Peak",
  apce: "APCE",
  score: "Score",
  identity: "Identity",
  rivalry: "Rivalry",
};
const DECIMALS = 2;
// A larger value is written with an exponent, to keep the column narrow.
const LARGEST_PLAIN_VALUE = 999;

// The response map has this many cells a side, as the server sends it,
const MAP_SIDE = 32;
// and each cell has one of this many levels.
const MAP_LEVELS = 256;
// From the lowest response to the highest, evenly spaced, as red, green and blue.
const HEAT_COLOURS = [
  [14, 17, 22],
  [52, 42, 130],
  [190, 60, 110],
  [250, 150, 60],
  [255, 250, 190],
];
const OPAQUE = 255;

/**
 * Shows what a picture says of the selected target.
 * @param {import("../api.js").Picture} picture
 * @param {number | string} selectedId
 * @param {boolean} isFrozen Whether the picture is from a live source and stands still. Then it says nothing.
 */
export function showWhy({ targets, status, signals, response }, selectedId, isFrozen) {
  if (isFrozen) {
    showVerdict("");
    showSignals(undefined, {});
    showResponse("");
    return;
  }
  const target = targets.find(({ id }) => id === selectedId);
  showVerdict(target?.state ?? status ?? "");
  showSignals(target?.confidence, signals);
  showResponse(response);
}

function showVerdict(verdict) {
  byId("verdict").textContent = verdict;
  // Each state has a class of its own name, which colours it.
  byId("verdict").className = verdict;
}

/** A target has no confidence where it was marked, is absent or is not tracked yet. Then nothing is listed. */
function showSignals(confidence, signals) {
  const list = byId("signals");
  list.replaceChildren();
  if (confidence === undefined) {
    return;
  }
  appendSignal(list, "Confidence", confidence);
  for (const [name, title] of Object.entries(SIGNAL_TITLES)) {
    if (name in signals) {
      appendSignal(list, title, signals[name]);
    }
  }
}

function appendSignal(list, title, value) {
  list.append(element("dt", { textContent: title }));
  list.append(element("dd", { textContent: signalText(value) }));
}

function signalText(value) {
  if (value === null) {
    return "";
  }
  return value > LARGEST_PLAIN_VALUE ? value.toExponential(0) : value.toFixed(DECIMALS);
}

/** An empty response clears the map. */
function showResponse(base64) {
  const levels = atob(base64);
  const image = new ImageData(MAP_SIDE, MAP_SIDE);
  for (let cell = 0; cell < levels.length; cell += 1) {
    const pixel = [...heatColour(levels.charCodeAt(cell)), OPAQUE];
    image.data.set(pixel, cell * pixel.length);
  }
  byId("response").getContext("2d").putImageData(image, 0, 0);
}

/** Blends the two heat colours that a level lies between. */
function heatColour(level) {
  const place = (level / MAP_LEVELS) * (HEAT_COLOURS.length - 1);
  const index = Math.floor(place);
  const share = place - index;
  const colder = HEAT_COLOURS[index];
  const hotter = HEAT_COLOURS[index + 1];
  return colder.map((value, channel) => value + share * (hotter[channel] - value));
}
