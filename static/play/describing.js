// Describing and scouting rounds: the two columns of tags, the field, and the guess.

import { complete } from "../completion.js";
import { byId } from "../dom.js";
import { isPlain } from "./keys.js";
import { tagChip } from "./verdict.js";
import { suggest } from "./vocabulary.js";

const field = byId("tag");
const guesses = [byId("same"), byId("different")];

export class Describing {
  #completion;
  #open = false;

  constructor(move) {
    const say = () => {
      if (!this.#open || !field.value.trim()) return;
      move({ type: "say", tag: field.value.replace(/\p{Surrogate}/gu, "") }); // the server hangs up on half a character
      field.value = "";
    };
    this.#completion = complete(field, { suggest, choose: say, pauseMs: 30 });
    field.form.addEventListener("submit", (event) => {
      event.preventDefault();
      say();
    });
    for (const button of guesses) button.addEventListener("click", () => move({ type: "guess", guess: button.id }));
    byId("done").addEventListener("click", () => {
      say();
      move({ type: "next" });
    });
    // A press that took the focus would close a phone's keyboard, and the page would jump under the finger.
    for (const button of [...guesses, ...["send", "done", "pass", "toggle", "replay"].map(byId)]) {
      button.addEventListener("mousedown", (event) => document.activeElement === field && event.preventDefault());
    }
    addEventListener("keydown", (event) => this.#key(event));
  }

  begin() {
    this.#open = false;
    field.value = "";
    this.#completion.close();
    byId("my-tags").replaceChildren();
    byId("their-tags").replaceChildren();
  }

  show({ phase, me, partner }) {
    const opening = phase === "playing" && !this.#open;
    this.#open = phase === "playing";
    list(byId("my-tags"), [...me.tags, ...me.sending], me.tags.length);
    list(byId("their-tags"), partner.tags, partner.tags.length);
    byId("decided").hidden = !partner.finished;
    const deciding = this.#open && !me.finished;
    const guessedByKey = this.#open && me.finished && guesses.some((button) => button.matches(":focus-visible"));
    if (opening || guessedByKey) field.focus();
    for (const button of guesses) {
      button.disabled = !deciding;
      button.setAttribute("aria-pressed", me.guess === button.id);
    }
    byId("done").disabled = !deciding;
  }

  /** Give a refused tag back to be mended, unless the next one is already being typed. */
  offerAgain(tag) {
    if (field.value || !this.#open) return;
    field.value = tag;
    field.select();
  }

  #key(event) {
    if (!this.#open || !field.offsetParent || !isPlain(event)) return;
    const side = ["ArrowLeft", "ArrowRight"].indexOf(event.key);
    if (side >= 0 && (event.target === field ? !field.value : guesses.includes(event.target))) guesses[side].focus();
    else if (/^\S$/u.test(event.key)) field.focus(); // typing always lands in the field
  }
}

/** Change only what differs, so that a screen reader announces each tag once. Those from `stored` on are on their way. */
function list(target, tags, stored) {
  const before = target.children.length;
  tags.forEach((tag, index) => {
    const chip = target.children[index] ?? target.appendChild(tagChip(tag));
    if (chip.textContent !== tag) chip.textContent = tag;
    chip.classList.toggle("sending", index >= stored);
  });
  while (target.children.length > tags.length) target.lastChild.remove();
  if (tags.length > before) target.scrollTop = target.scrollHeight;
}
