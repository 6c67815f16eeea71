// The bonus round: three clips, of which a taste of each plays in turn until the player takes over.

import { byId } from "../dom.js";
import { shortcuts } from "./keys.js";
import * as turntable from "./turntable.js";

const TASTE_SECONDS = 6;

const listens = [...document.querySelectorAll("#trio .listen")];
const picks = [...document.querySelectorAll("#trio .pick")];

export class Bonus {
  #position = 0;
  #touring = false;
  #open = false;

  constructor(move) {
    listens.forEach((button, position) => {
      button.addEventListener("click", () => {
        this.#touring = false;
        this.#listen(position);
      });
    });
    picks.forEach((button, position) => button.addEventListener("click", () => move({ type: "pick", position })));
    const press = (position) => () => {
      listens[position].click();
      picks[position].focus();
    };
    shortcuts(byId("trio"), { a: press(0), b: press(1), c: press(2) });
    byId("audio").addEventListener("timeupdate", ({ target }) => {
      const tasted = turntable.elapsed() > Math.min(TASTE_SECONDS, 0.7 * target.duration);
      if (this.#touring && tasted && byId("trio").offsetParent) this.#listen((this.#position + 1) % listens.length);
    });
  }

  begin() {
    [this.#touring, this.#open] = [true, false];
    this.#mark(0);
  }

  show({ phase, me }) {
    const opening = phase === "playing" && !this.#open;
    this.#open = phase === "playing";
    for (const button of listens) button.disabled = !this.#open;
    picks.forEach((button, position) => {
      button.disabled = !this.#open || me.finished;
      button.setAttribute("aria-pressed", me.pick === position);
    });
    if (opening) listens[0].focus();
  }

  #listen(position) {
    turntable.select(position);
    this.#mark(position);
  }

  #mark(position) {
    this.#position = position;
    listens.forEach((button, at) => button.setAttribute("aria-current", at === position));
  }
}
