// Which part of the frame is on the canvas. "In the frame" is in the frame's pixels. "On screen" is in CSS pixels from
// the canvas's top left corner.

import { boxCentre, clamp } from "../util.js";

/** @typedef {import("../api.js").Box} Box */
/** @typedef {import("../api.js").Point} Point */

// At this zoom the whole frame just fits.
const FITTED_ZOOM = 1;
const GREATEST_ZOOM = 200;
// After zooming to a box, the canvas's shorter side holds the box's longer side this many times.
const BOX_SIDES_IN_VIEW = 5;
// The view pans after a box whose centre is beyond this share of the way from the middle to an edge.
const PANNING_SHARE = 0.85;

/** The zoom and the pan. It draws nothing. */
export class Viewport {
  /** @type {?[number, number]} The frame's width and height. Nothing else here works until it is set. */
  frameSize = null;

  #canvas;
  #zoom = FITTED_ZOOM;
  /** The point in the frame that is at the middle of the canvas. */
  #centreX = 0;
  #centreY = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Pixels on screen for each pixel in the frame. */
  get scale() {
    const [width, height] = this.frameSize;
    const fittedScale = Math.min(this.#canvas.clientWidth / width, this.#canvas.clientHeight / height);
    return this.#zoom * fittedScale;
  }

  /** @returns {Point} The middle of the canvas, on screen. */
  get middle() {
    return [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2];
  }

  /**
   * Finds what lies under a point.
   * @param {Point} point On screen.
   * @returns {Point} In the frame.
   */
  toFrame([x, y]) {
    const [middleX, middleY] = this.middle;
    const { scale } = this;
    return [this.#centreX + (x - middleX) / scale, this.#centreY + (y - middleY) / scale];
  }

  /**
   * Finds where a box is drawn.
   * @param {Box} box In the frame.
   * @returns {Box} On screen.
   */
  toScreen([x, y, width, height]) {
    const [middleX, middleY] = this.middle;
    const { scale } = this;
    const left = middleX + (x - this.#centreX) * scale;
    const top = middleY + (y - this.#centreY) * scale;
    return [left, top, width * scale, height * scale];
  }

  /** Shows the whole frame. */
  zoomToFit() {
    this.#zoom = FITTED_ZOOM;
  }

  /**
   * Shows a box in the middle, with its surroundings.
   * @param {Box} box In the frame.
   */
  zoomTo(box) {
    const [, , width, height] = box;
    const canvasSide = Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight);
    const wantedScale = canvasSide / (BOX_SIDES_IN_VIEW * Math.max(width, height));
    this.#zoom = Math.max((this.#zoom * wantedScale) / this.scale, FITTED_ZOOM);
    [this.#centreX, this.#centreY] = boxCentre(box);
  }

  /**
   * Zooms about a point, so that what lies under it stays there.
   * @param {number} factor
   * @param {Point} point On screen.
   */
  zoomBy(factor, point) {
    const [beforeX, beforeY] = this.toFrame(point);
    this.#zoom = clamp(this.#zoom * factor, FITTED_ZOOM, GREATEST_ZOOM);
    const [afterX, afterY] = this.toFrame(point);
    this.#centreX += beforeX - afterX;
    this.#centreY += beforeY - afterY;
  }

  /**
   * Moves the frame by a distance on screen.
   * @param {number} right
   * @param {number} down
   */
  panBy(right, down) {
    this.#centreX -= right / this.scale;
    this.#centreY -= down / this.scale;
  }

  /**
   * Puts a box in the middle, if it is leaving the view.
   * @param {Box} box In the frame.
   */
  keepInView(box) {
    const [x, y] = boxCentre(box);
    const [reachX, reachY] = this.#reach;
    const leavesSideways = Math.abs(x - this.#centreX) > PANNING_SHARE * reachX;
    const leavesUpOrDown = Math.abs(y - this.#centreY) > PANNING_SHARE * reachY;
    if (leavesSideways || leavesUpOrDown) {
      this.#centreX = x;
      this.#centreY = y;
    }
  }

  /** Pans back from beyond the frame's edges. Call it before drawing. */
  confine() {
    const [width, height] = this.frameSize;
    const [reachX, reachY] = this.#reach;
    this.#centreX = confinedCentre(this.#centreX, reachX, width);
    this.#centreY = confinedCentre(this.#centreY, reachY, height);
  }

  /** From the middle of the canvas to its side and to its top, in the frame's pixels. */
  get #reach() {
    return this.middle.map((half) => half / this.scale);
  }
}

/** Keeps the view within one side of the frame. A side that fits whole is centred. */
function confinedCentre(centre, reach, side) {
  const margin = Math.min(reach, side / 2);
  return clamp(centre, margin, side - margin);
}
