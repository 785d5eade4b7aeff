// The server's HTTP interface. Its addresses are relative, so each carries the token that is in the page's own.

import { uniqueName } from "./util.js";

/** @typedef {[number, number]} Point An x and a y. */
/** @typedef {[number, number, number, number]} Box The left, top, width and height. */

/**
 * @typedef {object} Mark What the person said of a target in one frame.
 * @property {number} frame
 * @property {?Box} box In the frame's pixels. Null says that the target is absent from here on.
 */

/**
 * @typedef {object} Target
 * @property {number} id
 * @property {string} label
 * @property {Mark[]} keys Its marks, in the order of their frames.
 * @property {number[]} [codes] For each bin of frames on the timeline, the most doubtful state's code.
 * @property {number[]} [confidence] For each bin, the lowest confidence in per cent.
 */

/**
 * @typedef {object} Format One kind of export.
 * @property {string} kind The server's name for it.
 * @property {string} title
 * @property {string} description
 * @property {string} command The command line that gives it, once every target is tracked. It may be empty.
 */

/**
 * @typedef {object} Session All that the server holds, but for single frames. A live one lacks the optional parts.
 * @property {string} name Of the source.
 * @property {boolean} live
 * @property {[number, number]} size A frame's width and height, in pixels.
 * @property {string} tracker The chosen tracker's name.
 * @property {Record<string, string>} trackers The group of each tracker that can be chosen.
 * @property {string} offer The chosen tracker with the command line's settings, if it has others now.
 * @property {Target[]} targets
 * @property {number} revision It rises with each edit, by any tab.
 * @property {boolean} running Whether the server is tracking or, on a live source, getting frames.
 * @property {string} fault What is wrong on the server, for as long as it is.
 * @property {number} [length] In frames.
 * @property {number} [fps] The source's rate.
 * @property {number} [speed] Of tracking, in frames a second.
 * @property {number} [pending] Frames left to track, summed over the targets.
 * @property {number} [undo] How many edits can be undone.
 * @property {number} [redo] How many can be redone.
 * @property {Format[]} [formats]
 * @property {string} [unfinished] Which targets have frames to track, in words.
 * @property {string} [training] What a training set would leave out, in words.
 * @property {number} [id] In the reply to a command: its target.
 * @property {string} [saved] The path of the project's file.
 */

/**
 * @typedef {object} Picture One frame, and what is known in it.
 * @property {number} frame Its number, from 0.
 * @property {number} time In seconds.
 * @property {ImageBitmap} image
 * @property {{id: number, box: Box, state: string, confidence?: number}[]} targets Those that have a box here.
 * @property {?string} [status] Why the selected target has no box here: "absent", "pending" or "stopped".
 * @property {Record<string, ?number>} signals The selected target's diagnostics.
 * @property {string} response Its response map: a byte for each cell, in Base64. It may be empty.
 */

/**
 * @typedef {object} Command
 * @property {"mark"|"unmark"|"remove"|"label"|"tracker"|"undo"|"redo"|"track"|"back"|"stop"} verb
 * @property {number} [id] The target.
 * @property {string} [draft] In its place: the page's own name for a new target.
 * @property {number} frame
 * @property {number} seen The revision that was on screen. The server refuses to overwrite what came after it.
 * @property {number} [serial] Its number in this tab, by which the server knows a command that is sent twice.
 * @property {string} [typing] For "label": names the visit to the field.
 * @property {Box} [box] For "mark": the box that was drawn.
 * @property {Point} [point] For "mark": the place that was clicked. With neither, the target is marked absent.
 * @property {string} [text] The new label, or the new tracker's name.
 */

/** The server could not be reached, or could not save. The same request may succeed later. */
export class Unavailable extends Error {}

/** What the person is told when no answer comes. */
export const NO_ANSWER =
  "The studio does not answer. If it was stopped, start it again and open the address that it prints.";

// The statuses of another studio, which does not know this page's token, and of a file that cannot be written.
const UNAVAILABLE_STATUSES = [403, 507];

const TAB = uniqueName();

// A picture's reply is the length of some JSON in this many bytes, then that JSON, then a JPEG.
const LENGTH_BYTES = 4;

/**
 * Fetches the session as it is now.
 * @returns {Promise<Session>}
 */
export function fetchSession() {
  return get("state");
}

/**
 * Fetches the few fields of the session that show whether any has changed.
 * @returns {Promise<Partial<Session>>}
 */
export function fetchPulse() {
  return get("pulse");
}

/**
 * Fetches a frame's pixels and its boxes. They arrive in one reply, so they cannot be paired wrongly.
 * @param {?number} selectedId The target whose diagnostics are wanted, if any.
 * @param {number | "latest"} frame The latest is the one that was last tracked.
 * @returns {Promise<Picture>}
 */
export async function fetchPicture(selectedId, frame) {
  const { data } = await request(`${pathOf("picture", selectedId, frame)}?tab=${TAB}`);
  const jpegStart = LENGTH_BYTES + new DataView(data).getUint32(0);
  const json = textOf(data.slice(LENGTH_BYTES, jpegStart));
  const jpeg = new Blob([data.slice(jpegStart)], { type: "image/jpeg" });
  return { ...JSON.parse(json), image: await createImageBitmap(jpeg) };
}

/**
 * Finds the next place at which a target becomes uncertain or lost. After the last comes the first.
 * @param {number} frame
 * @param {?number} selectedId Places in one frame come in the order of their targets' ids.
 * @param {boolean} backwards
 * @returns {Promise<?[number, number]>} The frame and the target's id, or null if there is none anywhere.
 */
export function fetchDoubt(frame, selectedId, backwards) {
  return get(pathOf("doubt", frame, backwards ? "back" : "on", selectedId));
}

/**
 * Has the server carry out a command.
 * @param {Command} command
 * @returns {Promise<Session>} The session after it.
 */
export async function postCommand(command) {
  const { data } = await request("command", { method: "POST", body: JSON.stringify({ ...command, tab: TAB }) });
  return JSON.parse(textOf(data));
}

/**
 * Sends commands in a way that outlives the page. No reply is read.
 * @param {Command[]} commands
 */
export function postCommandsOnLeaving(commands) {
  navigator.sendBeacon("commands", JSON.stringify(commands.map((command) => ({ ...command, tab: TAB }))));
}

/**
 * Has the server write an export.
 * @param {string} kind The format, such as "csv".
 * @returns {Promise<{name: string, address: URL, summary: string}>} The file, and words on what it holds.
 */
export async function prepareExport(kind) {
  const { reply, data } = await request(`export/${kind}`, { method: "POST" });
  return {
    name: JSON.parse(textOf(data)),
    address: new URL(reply.headers.get("Location"), reply.url),
    summary: reply.headers.get("Aerotrack-Summary"),
  };
}

async function get(path) {
  const { data } = await request(path);
  return JSON.parse(textOf(data));
}

/** Fetches a whole reply, and turns any failure into an Error whose message can be shown to the person. */
async function request(path, options) {
  let reply;
  let data;
  try {
    reply = await fetch(path, options);
    data = await reply.arrayBuffer();
  } catch {
    throw new Unavailable(NO_ANSWER);
  }
  if (UNAVAILABLE_STATUSES.includes(reply.status)) {
    throw new Unavailable(textOf(data));
  }
  if (!reply.ok) {
    throw new Error(textOf(data));
  }
  return { reply, data };
}

function pathOf(...parts) {
  return parts.filter((part) => part !== null).join("/");
}

function textOf(bytes) {
  return new TextDecoder().decode(bytes);
}
