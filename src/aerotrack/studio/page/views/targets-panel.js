// The side panel with the list of targets, and the buttons for the selected one's marks.

import { byId, element } from "./dom.js";

// In characters.
const LONGEST_LABEL = 100;

/** A row for each target, with its id, a field for its label, and a button that removes it. */
export class TargetList {
  /** @type {(id: number) => void} Called when a row is clicked. */
  onSelect = () => {};
  /** @type {(id: number, label: string) => void} Called when a label has been changed. */
  onRename = () => {};
  /** @type {(id: number) => void} Called when a row's button is pressed. */
  onRemove = () => {};

  #list;
  /** The ids and labels that the rows were built from, as JSON. */
  #content;

  /** @param {HTMLUListElement} list */
  constructor(list) {
    this.#list = list;
  }

  /**
   * Shows these targets. If none is the selected one, that is new, and gets a row that asks for its box.
   * @param {import("../api.js").Target[]} targets
   * @param {number} selectedId
   */
  show(targets, selectedId) {
    const rows = targets.map(({ id, label }) => ({ id, label, isNew: false }));
    if (!rows.some(({ id }) => id === selectedId)) {
      rows.push({ id: selectedId, label: "", isNew: true });
    }
    // Rebuilding would interrupt someone who is typing, so it is done only for a change.
    const content = JSON.stringify(rows);
    if (content !== this.#content) {
      this.#content = content;
      this.#list.replaceChildren(...rows.map((row) => this.#buildRow(row)));
    }
    for (const [index, { id }] of rows.entries()) {
      this.#list.children[index].classList.toggle("selected", id === selectedId);
    }
  }

  #buildRow({ id, label, isNew }) {
    const number = element("b", { textContent: id });
    const field = element("input", {
      value: label,
      maxLength: LONGEST_LABEL,
      disabled: isNew,
      placeholder: isNew ? "Draw its box" : "Label",
      ariaLabel: `Label of target ${id}`,
      onchange: () => this.onRename(id, field.value),
    });
    const removeButton = element("button", {
      textContent: "✕",
      hidden: isNew,
      ariaLabel: `Remove target ${id}`,
      onclick: (event) => {
        // The click must not select the row too.
        event.stopPropagation();
        this.onRemove(id);
      },
    });
    return element("li", { onclick: () => this.onSelect(id) }, [number, field, removeButton]);
  }
}

/**
 * Enables "Mark absent" after a target's first mark, and "Delete mark" on a frame that has one.
 * @param {import("../api.js").Mark[]} marks The selected target's.
 * @param {number} frame
 */
export function showMarkButtons(marks, frame) {
  byId("absent").disabled = !marks.some((mark) => mark.frame < frame);
  byId("unmark").disabled = !marks.some((mark) => mark.frame === frame);
}
