// The server's HTTP interface. Its addresses are relative, so each carries the token that is in the page's own.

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
 * @typedef {object} Session All that the server holds, but for single frames. A live one lacks the optional parts.
 * @property {string} name Of the source.
 * @property {boolean} live
 * @property {[number, number]} size A frame's width and height, in pixels.
 * @property {string} tracker The chosen tracker's name.
 * @property {Record<string, string>} trackers The group of each tracker that can be chosen.
 * @property {Target[]} targets
 * @property {boolean} running Whether the server is tracking.
 * @property {string} fault Why tracking stopped, if it failed.
 * @property {number} [length] In frames.
 * @property {number} [fps] The source's rate.
 * @property {number} [speed] Of tracking, in frames a second.
 * @property {number} [pending] Frames left to track, summed over the targets.
 * @property {number} [undo] How many edits can be undone.
 * @property {number} [redo] How many can be redone.
 * @property {string} [command] The command line that gives the same tracks.
 * @property {string} [saved] The path of the project's file.
 */

/**
 * @typedef {object} Picture One frame, and what is known in it.
 * @property {number} frame Its number, from 0.
 * @property {number} time In seconds.
 * @property {ImageBitmap} image
 * @property {{id: number, box: Box, state: string, confidence?: number}[]} targets Those that have a box here.
 * @property {?string} [status] Why the selected target has no box here: "absent" or "pending".
 * @property {Record<string, ?number>} signals The selected target's diagnostics.
 * @property {string} response Its response map: a byte for each cell, in Base64. It may be empty.
 */

/**
 * @typedef {object} Command
 * @property {"mark"|"unmark"|"remove"|"label"|"tracker"|"undo"|"redo"|"track"|"back"|"stop"} verb
 * @property {number} id The target.
 * @property {number} frame
 * @property {Box} [box] For "mark": the box that was drawn.
 * @property {Point} [point] For "mark": the place that was clicked. With neither, the target is marked absent.
 * @property {string} [text] The new label, or the new tracker's name.
 */

/** Where the browser gets the export that was last prepared. */
export const DOWNLOAD_ADDRESS = "download";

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
 * Fetches a frame's pixels and its boxes. They arrive in one reply, so they cannot be paired wrongly.
 * @param {number} selectedId The target whose diagnostics are wanted.
 * @param {number | "latest"} frame The latest is the one that was last tracked.
 * @returns {Promise<Picture>}
 */
export async function fetchPicture(selectedId, frame) {
  const reply = await request(`picture/${selectedId}/${frame}`);
  const data = await reply.arrayBuffer();
  const jpegStart = LENGTH_BYTES + new DataView(data).getUint32(0);
  const json = new TextDecoder().decode(data.slice(LENGTH_BYTES, jpegStart));
  const jpeg = new Blob([data.slice(jpegStart)], { type: "image/jpeg" });
  return { ...JSON.parse(json), image: await createImageBitmap(jpeg) };
}

/**
 * Finds the nearest place, after or before a frame, at which a target becomes uncertain or lost.
 * @param {number} frame
 * @param {boolean} backwards
 * @returns {Promise<?[number, number]>} The frame and the target's id, or null if there is none.
 */
export function fetchDoubt(frame, backwards) {
  const way = backwards ? "back" : "on";
  return get(`doubt/${frame}/${way}`);
}

/**
 * Has the server carry out a command.
 * @param {Command} command
 * @returns {Promise<Session>} The session after it.
 */
export function postCommand(command) {
  return post("command", command);
}

/**
 * Has the server write an export, which is then at `DOWNLOAD_ADDRESS`.
 * @param {string} kind The format, such as "csv".
 * @returns {Promise<string>} The file's name.
 */
export function prepareExport(kind) {
  return post(`export/${kind}`);
}

async function get(path) {
  const reply = await request(path);
  return reply.json();
}

async function post(path, body) {
  const reply = await request(path, { method: "POST", body: JSON.stringify(body) });
  return reply.json();
}

/** Fetches, and turns any failure into an Error whose message can be shown to the person. */
async function request(path, options) {
  let reply;
  try {
    reply = await fetch(path, options);
  } catch {
    throw new Error("The studio does not answer. Start it again, and open the address that it prints.");
  }
  if (!reply.ok) {
    throw new Error(await reply.text());
  }
  return reply;
}
