// The side panel with the choice of tracker, the buttons that run it, and its progress.

import { byId, element, setUnlessFocused } from "./dom.js";

/**
 * Brings the panel up to date.
 * @param {import("../api.js").Session} session
 */
export function showTrackerPanel(session) {
  showMenu(session);
  showButtons(session);
  byId("progress").textContent = progressText(session);
  byId("progress").title = session.saved ?? "";
}

function showMenu({ trackers, tracker }) {
  const menu = byId("tracker");
  if (menu.options.length === 0) {
    const namesByGroup = Map.groupBy(Object.keys(trackers), (name) => trackers[name]);
    for (const [group, names] of namesByGroup) {
      const options = names.map((name) => new Option(name));
      menu.append(element("optgroup", { label: group }, options));
    }
  }
  setUnlessFocused(menu, tracker);
}

function showButtons({ running, pending, targets }) {
  byId("track").textContent = running ? "Stop ■" : "Track ▶";
  byId("track").disabled = !running && !pending;
  byId("back").disabled = running || targets.length === 0;
}

function progressText({ live, running, pending, speed, targets }) {
  if (live) {
    return "Live";
  }
  if (running) {
    return `${pending} frames to go, at ${speed.toFixed(0)} fps`;
  }
  if (pending > 0) {
    return `${pending} frames to track`;
  }
  return targets.length > 0 ? "All tracked and saved" : "";
}
