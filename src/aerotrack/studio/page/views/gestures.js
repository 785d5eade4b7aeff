// What the mouse and fingers do on the frame: draw a box, click an object, pan and zoom.

import { boxBetween, clamp, distance } from "../util.js";
import { isRepeatedClick } from "./dom.js";

/** @typedef {import("../api.js").Box} Box */
/** @typedef {{box?: Box, point?: import("../api.js").Point}} Place A drag's box or a click's point, in the frame. */

const MAIN_BUTTON = 0;
// A press that never moves further than this, in CSS pixels, is a click.
const CLICK_PIXELS = 4;
// One wheel event counts for at most this scroll, which is about one notch of a mouse's wheel.
const LARGEST_SCROLL = 120;
// This much scrolling zooms by a factor of e.
const SCROLL_SCALE = 400;

/** Follows the pointers on a canvas. One pointer draws. With Shift, another button or a second finger, they pan. */
export class Gestures {
  #canvas;
  #viewport;
  #onChange;
  #onMark;
  /** Where each pointer that is down was last seen on screen, by its id. */
  #pointers = new Map();
  /**
   * The press that is drawing, if there is one. `from` and `to` are in the frame, so they stay put under a zoom.
   * Without `mayClick` it marks only if it moves, as when its purpose may be just to leave a field.
   */
  #drag = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./viewport.js").Viewport} viewport It is panned and zoomed.
   * @param {object} handlers
   * @param {() => void} handlers.onChange Called when the canvas needs drawing again.
   * @param {(place: Place) => void} handlers.onMark Called when a drag or a click ends.
   */
  constructor(canvas, viewport, { onChange, onMark }) {
    this.#canvas = canvas;
    this.#viewport = viewport;
    this.#onChange = onChange;
    this.#onMark = onMark;
    // The right button pans.
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("mousedown", (event) => this.#countPress(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#release(event));
  }

  /** Whether a pointer is down that will mark the frame when it is lifted. */
  get isDrawing() {
    return this.#drag !== null;
  }

  /** @returns {?Box} The box that is being dragged out, in the frame. */
  get draggedBox() {
    return this.#drag?.hasMoved ? boxBetween(this.#drag.from, this.#drag.to) : null;
  }

  /** Ends the press that is drawing, so that it marks nothing. Moving on does not pan. */
  cancel() {
    this.#drag = null;
    this.#pointers.clear();
    this.#onChange();
  }

  #scroll(event) {
    event.preventDefault();
    if (!this.#viewport.frameSize) {
      return;
    }
    const scroll = clamp(event.deltaY, -LARGEST_SCROLL, LARGEST_SCROLL);
    this.#viewport.zoomBy(Math.exp(-scroll / SCROLL_SCALE), pointOf(event));
    this.#onChange();
  }

  #press(event) {
    const leavesField = document.activeElement.matches("input, select");
    document.activeElement.blur();
    if (!this.#viewport.frameSize) {
      return;
    }
    const point = pointOf(event);
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, point);
    const draws = this.#pointers.size === 1 && event.button === MAIN_BUTTON && !event.shiftKey;
    if (draws) {
      const corner = this.#viewport.toFrame(point);
      this.#drag = { pressedAt: point, from: corner, to: corner, hasMoved: false, mayClick: !leavesField };
    } else {
      this.#drag = null;
    }
  }

  /** Only the mouse's own event counts clicks. The first of two may have closed a dialog, or selected a target. */
  #countPress(event) {
    // With text selected, the browser would drag that, and the box would be lost.
    event.preventDefault();
    if (this.#drag && isRepeatedClick(event)) {
      this.#drag.mayClick = false;
    }
  }

  #move(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) {
      return;
    }
    const now = pointOf(event);
    this.#pointers.set(event.pointerId, now);
    if (this.#drag) {
      this.#stretchDrag(now);
    } else {
      this.#pinch(event.pointerId, before, now);
      this.#pan(before, now);
    }
    this.#onChange();
  }

  #stretchDrag(point) {
    this.#drag.to = this.#viewport.toFrame(point);
    if (distance(this.#drag.pressedAt, point) > CLICK_PIXELS) {
      this.#drag.hasMoved = true;
    }
  }

  /** Zooms about the other pointer, if one is down, by as much as the gap to it has grown. */
  #pinch(movedId, before, now) {
    const otherId = [...this.#pointers.keys()].find((id) => id !== movedId);
    if (otherId === undefined) {
      return;
    }
    const other = this.#pointers.get(otherId);
    const gapBefore = Math.max(distance(before, other), 1);
    this.#viewport.zoomBy(distance(now, other) / gapBefore, other);
    this.#viewport.confine();
  }

  /** Each pointer adds its share, so the frame follows their mean. */
  #pan([beforeX, beforeY], [nowX, nowY]) {
    const count = this.#pointers.size;
    this.#viewport.panBy((nowX - beforeX) / count, (nowY - beforeY) / count);
  }

  #release(event) {
    const drag = this.#drag;
    const box = this.draggedBox;
    this.#pointers.delete(event.pointerId);
    this.#drag = null;
    if (event.type === "pointerup" && (box || drag?.mayClick)) {
      // Nothing is drawn now, so the box stays on screen until the server's takes its place.
      this.#onMark(box ? { box } : { point: drag.from });
    } else {
      this.#onChange();
    }
  }
}

function pointOf(event) {
  return [event.offsetX, event.offsetY];
}
