// A text field that offers completions, after the ARIA combobox pattern.
// Nothing is chosen until the person picks it, so Enter submits what they typed. Keys that belong to an input method
// are left to it, and never submit the form.

import { element } from "./dom.js";
import { get } from "./request.js";

const COMPOSING = 229; // Safari ends a composition before the Enter that ended it, and marks that key only by this code

/**
 * `input` needs an id and a parent of class "completing".
 * `suggest(text)` gives strings, or a promise of them, once typing has paused for `pauseMs`.
 * `choose(string)` runs after one has been put in the field.
 */
export function complete(input, { suggest, choose = () => {}, pauseMs = 120 }) {
  const list = element("ul", { id: `${input.id}-completions`, class: "completions", role: "listbox", hidden: true });
  list.setAttribute("aria-label", "Completions");
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let options = [];
  let active = -1;
  let latest = 0;
  let composingKey = false;

  function show(words) {
    options = words;
    list.replaceChildren(
      ...words.map((word, index) => element("li", { id: `${list.id}-${index}`, role: "option", dir: "auto" }, word)),
    );
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", words.length > 0);
    activate(-1);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
    if (index < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  }

  function close() {
    latest += 1; // an answer that is still on its way must not open the list again
    show([]);
  }

  function pick(index) {
    const word = options[index];
    input.value = word;
    close();
    choose(word);
  }

  input.addEventListener("input", async () => {
    const asked = ++latest;
    activate(-1);
    await new Promise((resume) => setTimeout(resume, pauseMs));
    if (asked !== latest) return;
    const words = input.value.trim() ? await suggest(input.value) : [];
    if (asked === latest) show(words);
  });
  input.addEventListener("keydown", (event) => {
    composingKey = event.isComposing || event.keyCode === COMPOSING;
    setTimeout(() => (composingKey = false));
    if (composingKey || list.hidden) return;
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active < 1 ? options.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) pick(active);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus, and a phone's keyboard
  list.addEventListener("click", (event) => {
    const index = [...list.children].indexOf(event.target);
    if (index >= 0) pick(index);
  });
  input.form?.addEventListener(
    "submit",
    (event) => {
      if (!composingKey) return close();
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    { capture: true },
  );
  close();
  return { close };
}

/** A `suggest` from the campaign's whole vocabulary. Typing works without it, so a failure offers nothing. */
export function suggestTags(text) {
  return get(`/api/tags?${new URLSearchParams({ q: text })}`).then(({ tags }) => tags, () => []);
}
