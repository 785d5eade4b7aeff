// What the canvases share.

const FONT = "600 12px system-ui, sans-serif";

/**
 * Looks up one of the colours at the top of style.css.
 * @param {string} name Without its dashes, such as "tracking".
 * @returns {string}
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and gives it the screen's resolution so that it is sharp.
 * @param {HTMLCanvasElement} canvas
 * @returns {CanvasRenderingContext2D} It is drawn on in CSS pixels.
 */
export function freshContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  return context;
}
