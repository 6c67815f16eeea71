// Building and finding elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

/** `element("li", {class: "chip"}, "piano")`. An attribute that is false, null or undefined is left out. */
export function element(name, attributes = {}, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== false && value != null) made.setAttribute(key, value === true ? "" : value);
  }
  made.append(...children);
  return made;
}

/** Set text only when it differs, so that a live region does not repeat itself. */
export function write(target, text) {
  if (target.textContent !== String(text)) target.textContent = text;
}
