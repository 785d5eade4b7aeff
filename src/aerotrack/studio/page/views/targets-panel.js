// The side panel with the list of targets, and the buttons for the selected one's marks.

import { uniqueName } from "../util.js";
import { byId, element, isRepeatedClick, onPress } from "./dom.js";

// In characters.
const LONGEST_LABEL = 100;
// What the server may drop from a label, or change.
const TIDIED_CHARACTERS = /['\p{C}\p{Z}]/gu;

/**
 * A row for each target, with its id, a field for its label, and a button that removes it.
 * A row that has the focus is never rebuilt, moved or removed: the next letters would be taken for shortcuts.
 */
export class TargetList {
  /** @type {(id: number) => void} Called when a row is clicked. */
  onSelect = () => {};
  /** @type {(id: number, label: string, typing: string) => void} Called at each letter. `typing` names the visit. */
  onRename = () => {};
  /** @type {(id: number) => void} Called when a row's button is pressed. */
  onRemove = () => {};

  #list;
  /** @type {Map<number, HTMLLIElement>} By the target's id. */
  #rows = new Map();
  /** Asks for a new target's box. */
  #newRow = buildNewRow();

  /** @param {HTMLUListElement} list */
  constructor(list) {
    this.#list = list;
  }

  /**
   * Shows these targets. If none is the selected one, that is new, and gets a row that asks for its box.
   * @param {{id: number, label: string}[]} targets In the order of their ids.
   * @param {number | string} selectedId
   */
  show(targets, selectedId) {
    this.#dropRowsExcept(new Set(targets.map(({ id }) => id)));
    // From the last, so that each new row has one to go before.
    let following = this.#newRow.isConnected ? this.#newRow : null;
    for (const { id, label } of targets.toReversed()) {
      if (!this.#rows.has(id)) {
        this.#rows.set(id, this.#buildRow(id));
        this.#list.insertBefore(this.#rows.get(id), following);
      }
      following = this.#rows.get(id);
      following.classList.toggle("selected", id === selectedId);
      showLabel(fieldOf(following), label);
    }
    this.#showNewRow(targets.some(({ id }) => id === selectedId) ? this.#rows.get(selectedId) : null);
  }

  #dropRowsExcept(ids) {
    for (const [id, row] of this.#rows) {
      if (ids.has(id)) {
        continue;
      }
      if (document.activeElement === fieldOf(row)) {
        row.classList.remove("selected");
        Object.assign(fieldOf(row), { readOnly: true, value: "", placeholder: "Removed in another tab" });
      } else {
        this.#drop(id);
      }
    }
  }

  #drop(id) {
    this.#rows.get(id).remove();
    this.#rows.delete(id);
  }

  #showNewRow(selectedRow) {
    if (selectedRow) {
      if (document.activeElement === this.#newRow) {
        fieldOf(selectedRow).focus();
      }
      this.#newRow.remove();
    } else if (!this.#newRow.isConnected) {
      this.#list.append(this.#newRow);
      this.#newRow.scrollIntoView({ block: "nearest" });
    }
  }

  #buildRow(id) {
    let typing = "";
    const field = element("input", {
      maxLength: LONGEST_LABEL,
      ariaLabel: `Label of target ${id}`,
      oninput: () => {
        typing ||= uniqueName();
        this.onRename(id, field.value, typing);
      },
      onblur: () => {
        typing = "";
        if (field.readOnly) {
          this.#drop(id);
        }
      },
    });
    const select = () => {
      if (!field.readOnly) {
        this.onSelect(id);
      }
    };
    const number = element("b", { textContent: id });
    return element("li", { onclick: select }, [number, field, this.#buildRemoveButton(id)]);
  }

  #buildRemoveButton(id) {
    const button = element("button", {
      textContent: "✕",
      title: "Remove (Ctrl+Delete)",
      ariaLabel: `Remove target ${id}`,
      // Tab goes on to the next label. If it stopped here, a space in that label would press the button.
      tabIndex: -1,
    });
    onPress(button, (event) => {
      // The click must not select the row too.
      event.stopPropagation();
      // After the first click of two, the next target's button has moved under the pointer.
      if (!isRepeatedClick(event)) {
        this.onRemove(id);
      }
    });
    return button;
  }
}

/** It takes the focus at a click, though its field cannot, so that what is typed there is no shortcut. */
function buildNewRow() {
  const field = element("input", { disabled: true, placeholder: "Draw its box", ariaLabel: "Label of the new target" });
  return element("li", { className: "selected", tabIndex: -1 }, [element("b", { textContent: "+" }), field]);
}

function fieldOf(row) {
  return row.querySelector("input");
}

/** A field in use keeps its spaces, which the server trims. It still takes a label that another tab has given. */
function showLabel(field, label) {
  const inUse = document.activeElement === field;
  const isSame = inUse ? letters(field.value) === letters(label) : field.value === label;
  if (!isSame) {
    field.value = label;
  }
  field.readOnly = false;
  field.placeholder = "Label";
}

function letters(text) {
  return text.replace(TIDIED_CHARACTERS, "");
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
