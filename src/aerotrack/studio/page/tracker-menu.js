// Choosing a tracker. That starts every track again, so a choice that may be a slip is only proposed.

import { send } from "./commands.js";
import { render } from "./render.js";
import { state } from "./state.js";
import { byId, isRepeatedClick, onPress } from "./views/dom.js";
import { hasResults } from "./views/timeline.js";

/** Makes the menu and its buttons work. Call it once. */
export function connectTrackerMenu() {
  const menu = byId("tracker");
  // Each key moves the menu a step, so what it passes over is not a choice.
  let byKeyboard = false;

  menu.addEventListener("pointerdown", () => {
    byKeyboard = false;
  });
  menu.addEventListener("keydown", (event) => {
    byKeyboard = true;
    if (event.key === "Enter" && menu.value !== state.session.tracker) {
      event.preventDefault();
      choose(menu.value);
    }
  });
  menu.addEventListener("change", () => {
    // Even the open list is no proof: Chromium takes the highlighted tracker when Esc closes it.
    const mayBeCostlySlip = document.activeElement === menu && state.session.targets.some(hasResults);
    const name = menu.value;
    if (byKeyboard) {
      propose(name);
    } else if (mayBeCostlySlip) {
      menu.blur();
      propose(name);
    } else {
      choose(name);
    }
  });
  menu.addEventListener("blur", () => {
    byKeyboard = false;
    render();
  });

  onPress(byId("change"), () => choose(state.proposedTracker));
  onPress(byId("keep"), () => propose(""));
  onPress(byId("offer"), (event) => {
    // It moves up to where the question's buttons were.
    if (!isRepeatedClick(event)) {
      choose(state.session.tracker);
    }
  });
}

function propose(name) {
  state.proposedTracker = name === state.session.tracker ? "" : name;
  render();
}

function choose(name) {
  state.proposedTracker = "";
  byId("tracker").blur();
  send("tracker", { text: name });
}
