// The bar at the top: the source's name, and the tools for the whole project.

import { byId } from "./dom.js";

/**
 * Names the source, and hides what a live one has no use for.
 * @param {import("../api.js").Session} session
 */
export function showSource({ name, size, live }) {
  const [width, height] = size;
  document.body.classList.toggle("live", live);
  document.title = `${name} · aerotrack studio`;
  byId("name").textContent = `${name} · ${width} × ${height}`;
}

/**
 * Enables the tools that have something to work on.
 * @param {import("../api.js").Session} session
 */
export function showTools({ undo, redo, targets }) {
  byId("undo").disabled = !undo;
  byId("redo").disabled = !redo;
  byId("exporting").disabled = targets.length === 0;
}
