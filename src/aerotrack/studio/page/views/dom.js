// Finding and making elements. Users' text only ever becomes textContent or a field's value, never markup.

/**
 * Finds an element of index.html.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * Makes an element.
 * @param {string} tag
 * @param {object} properties They are set on the element itself, and are not attributes.
 * @param {Node[]} [children]
 * @returns {HTMLElement}
 */
export function element(tag, properties, children = []) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * Runs an action when a button is pressed. After a click the button gives up the focus, so Space and Enter are
 * shortcuts again. Someone who reached it with the keyboard keeps their place.
 * @param {HTMLElement} button
 * @param {(event: MouseEvent) => void} action
 */
export function onPress(button, action) {
  button.addEventListener("click", (event) => {
    const byPointer = event.detail > 0;
    if (byPointer) {
      button.blur();
    }
    action(event);
  });
}

/**
 * Says whether a click is the second or a later one of a quick series.
 * @param {MouseEvent} event
 * @returns {boolean}
 */
export function isRepeatedClick(event) {
  return event.detail > 1;
}

/**
 * Sets a field's value, unless the person is using the field.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {string | number} value
 */
export function setUnlessFocused(field, value) {
  if (document.activeElement !== field) {
    field.value = value;
  }
}
