// The frame with its boxes. viewport.js knows which part of it shows, and gestures.js answers the pointer.
// Lengths are in CSS pixels.

import { colour, freshContext } from "./canvas.js";
import { Gestures } from "./gestures.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("../api.js").Box} Box */

// From this scale on, the frame's pixels are drawn as sharp squares.
const SHARP_SCALE = 4;

// The width of a box's line.
const OUTLINE = { selected: 2.5, other: 1.25, dragged: 2 };
// A lost target's box is only a guess, so its line is dashes and gaps of these lengths.
const LOST_DASHES = [5, 4];

// The plate with a target's id and label. Its corner is this far from the box's top left corner.
const PLATE = { left: -1, top: -20, height: 17 };
// From the plate's sides, and from its top.
const PLATE_TEXT = { padding: 5, baseline: 13 };

/** Draws a picture, its targets' boxes and the box that is being dragged out. */
export class Viewer {
  /** @type {(frame: number, place: import("./gestures.js").Place) => void} Called when a drag or a click ends. */
  onMark = () => {};

  #canvas;
  #viewport;
  #gestures;
  #picture = null;
  #labels = new Map();
  #selectedId;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#viewport = new Viewport(canvas);
    this.#gestures = new Gestures(canvas, this.#viewport, {
      onChange: () => this.#draw(),
      onMark: (place) => this.onMark(this.#picture.frame, place),
    });
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** Whether the person is drawing a box or clicking. The frame must not change meanwhile. */
  get isDrawing() {
    return this.#gestures.isDrawing;
  }

  /** Ends the drag or the click that is under way, so that it marks nothing. */
  cancelDrawing() {
    this.#gestures.cancel();
  }

  /**
   * Takes the colour out of a live picture that stands still, since its boxes' colours tell of the past.
   * @param {boolean} isFrozen
   */
  showFrozen(isFrozen) {
    this.#canvas.classList.toggle("frozen", isFrozen);
  }

  /**
   * Shows a picture, and frees the memory of the one before.
   * @param {import("../api.js").Picture} picture
   * @param {Map<number, string>} labels By the target's id.
   * @param {number | string} selectedId
   */
  show(picture, labels, selectedId) {
    if (this.#picture && this.#picture.image !== picture.image) {
      this.#picture.image.close();
    }
    this.#picture = picture;
    this.#labels = labels;
    this.#selectedId = selectedId;
    this.#viewport.frameSize = [picture.image.width, picture.image.height];
    this.#draw();
  }

  /** Shows the whole frame. */
  zoomToFit() {
    this.#viewport.zoomToFit();
    this.#draw();
  }

  /**
   * Shows a box in the middle, with its surroundings.
   * @param {Box} box In the frame's pixels.
   */
  zoomTo(box) {
    this.#viewport.zoomTo(box);
    this.#draw();
  }

  /**
   * Zooms about the middle of the view.
   * @param {number} factor Above 1 to zoom in.
   */
  zoomBy(factor) {
    if (!this.#picture) {
      return;
    }
    this.#viewport.zoomBy(factor, this.#viewport.middle);
    this.#draw();
  }

  /**
   * Pans, if the view is zoomed and the box is leaving it.
   * @param {Box} box In the frame's pixels.
   */
  keepInView(box) {
    this.#viewport.keepInView(box);
    this.#draw();
  }

  #draw() {
    if (!this.#picture || this.#canvas.clientHeight === 0) {
      return;
    }
    const context = freshContext(this.#canvas);
    this.#viewport.confine();
    this.#drawImage(context);
    for (const target of this.#picture.targets) {
      this.#drawBox(context, target);
      this.#drawPlate(context, target);
    }
    this.#drawDraggedBox(context);
  }

  #drawImage(context) {
    const { image } = this.#picture;
    const place = this.#viewport.toScreen([0, 0, image.width, image.height]);
    context.imageSmoothingEnabled = this.#viewport.scale < SHARP_SCALE;
    context.drawImage(image, ...place);
  }

  #drawBox(context, { id, box, state }) {
    context.strokeStyle = colour(state);
    context.lineWidth = id === this.#selectedId ? OUTLINE.selected : OUTLINE.other;
    context.setLineDash(state === "lost" ? LOST_DASHES : []);
    context.strokeRect(...this.#viewport.toScreen(box));
  }

  #drawPlate(context, { id, box, state }) {
    const label = this.#labels.get(id) ?? "";
    const text = `${id} ${label}`.trim();
    const [boxLeft, boxTop] = this.#viewport.toScreen(box);
    const left = boxLeft + PLATE.left;
    const top = boxTop + PLATE.top;
    const width = context.measureText(text).width + 2 * PLATE_TEXT.padding;
    context.fillStyle = colour(state);
    context.fillRect(left, top, width, PLATE.height);
    context.fillStyle = colour("ground");
    context.fillText(text, left + PLATE_TEXT.padding, top + PLATE_TEXT.baseline);
  }

  #drawDraggedBox(context) {
    const box = this.#gestures.draggedBox;
    if (!box) {
      return;
    }
    context.strokeStyle = colour("marked");
    context.lineWidth = OUTLINE.dragged;
    context.setLineDash([]);
    context.strokeRect(...this.#viewport.toScreen(box));
  }
}
