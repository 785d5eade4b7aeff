// The band over the frame, for trouble that lasts. It stays for as long as the trouble does.

import { byId } from "./dom.js";

/**
 * Shows these sentences, a line each. With none, the band is hidden.
 * @param {string[]} lines Those that are empty are left out.
 */
export function showNotice(lines) {
  const notice = byId("notice");
  const text = lines.filter(Boolean).join("\n");
  // A screen reader would read it out again each time that it is set.
  if (notice.textContent !== text) {
    notice.textContent = text;
  }
  notice.hidden = text === "";
}
