// The side panel with the choice of tracker, the buttons that run it, and its progress.

import { byId, element, setUnlessFocused } from "./dom.js";

/**
 * Brings the panel up to date.
 * @param {import("../api.js").Session} session
 * @param {string} interruption If it is not empty, it is shown in place of the progress.
 */
export function showTrackerPanel(session, interruption) {
  showMenu(session);
  showButtons(session);
  byId("progress").textContent = interruption || progressText(session);
  byId("progress").title = session.saved ?? "";
}

/**
 * Asks whether to change the tracker.
 * @param {string} proposed If it is empty, nothing is asked.
 * @param {string} present
 */
export function showProposal(proposed, present) {
  byId("proposal").hidden = proposed === "" || proposed === present;
  byId("question").textContent = `Track everything again with ${proposed}? The marks stay.`;
}

function showMenu({ trackers, tracker, offer }) {
  const menu = byId("tracker");
  // An undo may bring back a tracker that the menu has not listed.
  if (![...menu.options].some(({ value }) => value === tracker)) {
    const namesByGroup = Map.groupBy(Object.keys(trackers), (name) => trackers[name]);
    menu.replaceChildren();
    for (const [group, names] of namesByGroup) {
      const options = names.map((name) => new Option(name));
      menu.append(element("optgroup", { label: group }, options));
    }
  }
  setUnlessFocused(menu, tracker);
  byId("offer").hidden = offer === "";
  byId("offer").textContent = `Use ${offer}`;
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
