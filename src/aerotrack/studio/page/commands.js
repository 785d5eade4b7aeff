// Changing the project.

import { refreshPicture, select } from "./navigation.js";
import { enqueue, replaceWaitingLabel } from "./outbox.js";
import { render } from "./render.js";
import { adoptSession, isDraft, selectedTarget, state } from "./state.js";
import { boxHolds } from "./util.js";
import { showMessage } from "./views/message.js";

// After these, the view keeps to the frame that was last tracked.
const FOLLOWED_VERBS = ["track", "back"];
// These do no harm if they are carried out late.
const PATIENT_VERBS = ["label", "track", "stop"];

/**
 * Sends a command. It is about the selected target and the present frame, unless the details say otherwise.
 * @param {import("./api.js").Command["verb"]} verb
 * @param {Partial<import("./api.js").Command>} [details]
 * @returns {Promise<void>} Settles once the outcome is on screen. A refusal is shown as a message.
 */
export async function send(verb, details = {}) {
  const { id = state.selectedId, ...others } = details;
  const target = isDraft(id) ? { draft: id } : { id };
  const command = { verb, ...target, frame: presentFrame(), seen: state.session.revision, ...others };
  if ((state.silence || state.savingFault) && !isWorthKeeping(command)) {
    showMessage("That was not done, because the studio cannot take it just now.");
    return;
  }
  const delivery = enqueue(command, (reply) => takeReply(command, reply));
  render();
  try {
    await delivery;
  } catch (error) {
    showMessage(error.message);
  }
  render();
  await refreshPicture();
}

/** The frame that was asked for, though its picture may be late. While playing, nobody asked for any one. */
function presentFrame() {
  return state.playing && state.picture ? state.picture.frame : state.wantedFrame;
}

/**
 * Says whether a command should wait for a server that is away. What was drawn or typed should. A key that seems to do
 * nothing is pressed again and again, so an undo or a deletion must not. A live frame will have passed.
 */
function isWorthKeeping({ verb, box, point }) {
  return PATIENT_VERBS.includes(verb) || (Boolean(box || point) && !state.session.live);
}

function takeReply({ verb, draft }, reply) {
  adoptSession(reply);
  if (draft === state.selectedId && reply.targets.some(({ id }) => id === reply.id)) {
    state.selectedId = reply.id;
  }
  const follows = verb === "label" ? state.following : FOLLOWED_VERBS.includes(verb);
  state.following = reply.running && follows;
}

/**
 * Saves a label as it is typed.
 * @param {number} id
 * @param {string} text
 * @param {string} typing Names the visit to the field. All that is typed during one is undone as one.
 */
export function sendLabel(id, text, typing) {
  if (!replaceWaitingLabel(typing, text)) {
    send("label", { id, text, typing });
  }
}

/**
 * Marks the selected target where the person dragged or clicked.
 * A click in another target's box selects that one instead, unless the selected one still needs its first box.
 * @param {number} frame
 * @param {import("./views/gestures.js").Place} place
 */
export async function markOrSelect(frame, place) {
  const other = place.point && otherTargetAt(place.point);
  if (other && selectedTarget()) {
    await select(other.id);
  } else {
    await send("mark", { frame, ...place });
  }
}

function otherTargetAt(point) {
  return state.picture.targets.find(({ id, box }) => id !== state.selectedId && boxHolds(box, point));
}
