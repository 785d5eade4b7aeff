// What the export dialog shows.

import { byId, element } from "./dom.js";

const PARTIAL_NOTE = "An export holds every frame that is tracked so far.";
const SAME_COMMAND = "The same from the command line";
const FULLER_COMMAND = "This command also tracks what is not finished";

/** A button for each format, what an export would lack, and the command line of the format that was chosen last. */
export class ExportDialog {
  /** @type {(kind: string) => void} Called when a format's button is pressed. */
  onChoose = () => {};

  #session;
  #buttons = [];
  #chosenKind = "csv";

  constructor() {
    byId("exports").addEventListener("close", () => {
      this.showCopied(false);
      if (!this.#buttons.some(({ disabled }) => disabled)) {
        this.#say("");
      }
    });
  }

  /** @param {import("../api.js").Session} session A live one has no exports. */
  show(session) {
    if (session.live) {
      return;
    }
    this.#session = session;
    const { formats, unfinished, training } = session;
    if (this.#buttons.length === 0) {
      this.#buttons = formats.map((format) => this.#buildButton(format));
      byId("formats").append(...this.#buttons);
    }
    const notes = unfinished ? [`${unfinished} ${PARTIAL_NOTE}`, training] : [training];
    setText("partial", notes.join("\n").trim());
    const { command } = formats.find(({ kind }) => kind === this.#chosenKind);
    setText("command", command);
    setText("command-title", unfinished ? FULLER_COMMAND : SAME_COMMAND);
    byId("command-line").hidden = command === "";
  }

  /** Disables the formats while the server writes one, and says so. */
  showPreparing() {
    this.#enable(false);
    this.#say("Preparing…");
  }

  /**
   * Says what the export holds, or why there is none. The dialog is opened again for a failure, so that it is seen.
   * @param {string} text
   * @param {{failed: boolean}} options
   */
  showOutcome(text, { failed }) {
    this.#enable(true);
    this.#say(text, failed);
    if (failed && !byId("exports").open) {
      byId("exports").showModal();
    }
  }

  /**
   * Says on the button whether the command line has been copied.
   * @param {boolean} copied
   */
  showCopied(copied) {
    byId("copy").textContent = copied ? "Copied" : "Copy";
  }

  #buildButton({ kind, title, description }) {
    const button = element("button", { type: "button", textContent: title, onclick: () => this.#choose(kind) });
    button.append(element("small", { textContent: description }));
    button.dataset.kind = kind;
    return button;
  }

  #choose(kind) {
    this.#chosenKind = kind;
    this.showCopied(false);
    this.show(this.#session);
    this.onChoose(kind);
  }

  #enable(enabled) {
    for (const button of this.#buttons) {
      button.disabled = !enabled;
    }
  }

  #say(text, failed = false) {
    byId("outcome").textContent = text;
    byId("outcome").classList.toggle("lost", failed);
  }
}

/** Setting the same text again would undo a selection in it. */
function setText(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}
