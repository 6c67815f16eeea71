// Single-key shortcuts. They never fire in a text field, in a dialog, with a modifier, or from a key held down.

/** While `within` is shown, a key in `actions` (by its lower-case name) runs its function. */
export function shortcuts(within, actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    if (!action || !isPlain(event) || !within.offsetParent || event.target.matches("input[type=text]")) return;
    if (event.key.startsWith("Arrow") && event.target.matches("input")) return;
    if ((event.key === "Enter" || event.key === " ") && event.target.matches("a, button, summary")) return;
    event.preventDefault();
    action();
  });
}

export function isPlain(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return !(modified || event.repeat || event.isComposing || document.querySelector("dialog[open]"));
}
