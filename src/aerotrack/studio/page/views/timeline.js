// A lane for each target: confidence as height, state as colour, and a diamond at each mark.
// Lengths are in CSS pixels.

import { clamp, clockText } from "../util.js";
import { colour, freshContext } from "./canvas.js";

// Left of the lanes, for the targets' ids.
const GUTTER = 28;
const RIGHT_MARGIN = 8;
const PLAYHEAD_WIDTH = 2;

const RULER_HEIGHT = 20;
const RULER_FONT = "11px system-ui, sans-serif";
const TICK = { top: 4, width: 1, height: 12 };
// From the tick, and from the top of the ruler.
const TICK_TEXT = { left: 5, baseline: 13 };
// Ticks are the first of these times apart, in seconds,
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800];
// that leaves more than this room for each one's text.
const TICK_ROOM = 70;
// A recording that is too long for any of them gets this many ticks.
const FALLBACK_TICKS = 8;

// From the top of one lane to the top of the next.
const LANE_PITCH = 30;
const LANE_HEIGHT = 26;
// From the left of the gutter, and from the top of the lane.
const LANE_ID = { left: 4, baseline: 17 };
// It stands in while there are no targets.
const EMPTY_LANE = { id: "", codes: [], keys: [] };

// What the server's codes mean, by their number. A higher code is for frames before the target's first box.
const BIN_STATES = ["tracking", "uncertain", "lost", "absent", "pending"];
const FULL_CONFIDENCE = 100;
// A bar of confidence is at least this tall, so that its colour shows.
const SHORTEST_BAR = 3;
// The bar of frames that have no result.
const FLAT_BAR = 5;

// From a diamond's centre to its corners.
const DIAMOND_RADIUS = 7;
const DIAMOND_OUTLINE = 1.5;

/**
 * Says whether a target is tracked in any frame of a recording.
 * @param {import("../api.js").Target} target
 * @returns {boolean}
 */
export function hasResults({ codes = [] }) {
  return codes.some((code) => code < BIN_STATES.indexOf("absent"));
}

/** The ruler, the lanes and the playhead. It shows nothing for a live source. */
export class Timeline {
  /** @type {(frame: number, id?: number) => void} Called on a press or a drag. A press in a lane gives its target. */
  onSeek = () => {};

  #canvas;
  #session;
  #frame = 0;
  #selectedId;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas.parentElement);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
  }

  /**
   * Draws the session's targets, with the playhead at a frame.
   * @param {import("../api.js").Session} session
   * @param {number} frame
   * @param {number | string} selectedId
   */
  show(session, frame, selectedId) {
    this.#session = session;
    this.#frame = frame;
    this.#selectedId = selectedId;
    this.#canvas.style.height = `${RULER_HEIGHT + LANE_PITCH * this.#lanes.length}px`;
    this.#draw();
  }

  get #lanes() {
    const { targets } = this.#session;
    return targets.length > 0 ? targets : [EMPTY_LANE];
  }

  get #laneWidth() {
    return this.#canvas.clientWidth - GUTTER - RIGHT_MARGIN;
  }

  /** Finds the middle of a frame's share of the lane. */
  #xOf(frame) {
    return GUTTER + ((frame + 0.5) / this.#session.length) * this.#laneWidth;
  }

  #frameAt(x) {
    return Math.floor(((x - GUTTER) / this.#laneWidth) * this.#session.length);
  }

  #press(event) {
    if (!this.#session) {
      return;
    }
    this.#canvas.setPointerCapture(event.pointerId);
    const row = Math.floor((event.offsetY - RULER_HEIGHT) / LANE_PITCH);
    this.onSeek(this.#frameAt(event.offsetX), this.#session.targets[row]?.id);
  }

  #move(event) {
    if (this.#canvas.hasPointerCapture(event.pointerId)) {
      this.onSeek(this.#frameAt(event.offsetX));
    }
  }

  #draw() {
    if (!this.#session || this.#session.live) {
      return;
    }
    const context = freshContext(this.#canvas);
    this.#drawRuler(context);
    for (const [row, target] of this.#lanes.entries()) {
      const top = RULER_HEIGHT + row * LANE_PITCH;
      this.#drawLane(context, target, top);
      this.#drawBars(context, target, top);
      this.#drawMarks(context, target, top);
    }
    this.#drawPlayhead(context);
  }

  #drawRuler(context) {
    const { length, fps } = this.#session;
    const duration = length / fps;
    const roomyStep = TICK_SECONDS.find((seconds) => (seconds / duration) * this.#laneWidth > TICK_ROOM);
    const step = roomyStep ?? Math.ceil(duration / FALLBACK_TICKS);
    context.fillStyle = colour("dim");
    context.font = RULER_FONT;
    for (let time = 0; time < duration; time += step) {
      const x = this.#xOf(time * fps);
      context.fillRect(x, TICK.top, TICK.width, TICK.height);
      context.fillText(clockText(time, 0), x + TICK_TEXT.left, TICK_TEXT.baseline);
    }
  }

  #drawLane(context, { id }, top) {
    context.fillStyle = colour(id === this.#selectedId ? "marked" : "dim");
    context.fillText(id, LANE_ID.left, top + LANE_ID.baseline);
    context.fillStyle = colour("ground");
    context.fillRect(GUTTER, top, this.#laneWidth, LANE_HEIGHT);
  }

  /** Draws a bar for each bin of frames. Its sides are on whole pixels, so that no seams show. */
  #drawBars(context, { codes, confidence }, top) {
    const binWidth = this.#laneWidth / codes.length;
    const colours = BIN_STATES.map(colour);
    for (const [bin, code] of codes.entries()) {
      if (code >= BIN_STATES.length) {
        continue;
      }
      const left = Math.floor(GUTTER + bin * binWidth);
      const right = Math.ceil(GUTTER + (bin + 1) * binWidth);
      const height = barHeight(BIN_STATES[code], confidence[bin]);
      context.fillStyle = colours[code];
      context.fillRect(left, top + LANE_HEIGHT - height, right - left, height);
    }
  }

  #drawMarks(context, { keys: marks }, top) {
    context.strokeStyle = colour("text");
    context.lineWidth = DIAMOND_OUTLINE;
    for (const { frame, box } of marks) {
      const shape = diamond(this.#xOf(frame), top + LANE_HEIGHT / 2);
      context.fillStyle = colour(box ? "marked" : "absent");
      context.fill(shape);
      context.stroke(shape);
    }
  }

  #drawPlayhead(context) {
    const left = this.#xOf(this.#frame) - PLAYHEAD_WIDTH / 2;
    context.fillStyle = colour("text");
    context.fillRect(left, 0, PLAYHEAD_WIDTH, this.#canvas.clientHeight);
  }
}

/** A lost bin fills its lane, so that it is not overlooked. `confidence` is in per cent. */
function barHeight(binState, confidence) {
  switch (binState) {
    case "tracking":
    case "uncertain":
      return clamp((LANE_HEIGHT * confidence) / FULL_CONFIDENCE, SHORTEST_BAR, LANE_HEIGHT);
    case "lost":
      return LANE_HEIGHT;
    default:
      return FLAT_BAR;
  }
}

function diamond(x, y) {
  const path = new Path2D();
  path.moveTo(x, y - DIAMOND_RADIUS);
  path.lineTo(x + DIAMOND_RADIUS, y);
  path.lineTo(x, y + DIAMOND_RADIUS);
  path.lineTo(x - DIAMOND_RADIUS, y);
  path.closePath();
  return path;
}
