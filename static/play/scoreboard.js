// The top of the table: round, clock, streak and score. The server owns the clock; this only counts down between views.

import { byId, write } from "../dom.js";

const CALLED_SECONDS = [60, 30, 10];

export class Scoreboard {
  #clock = { left: 0, running: false };
  #at = 0;
  #shown = null;

  constructor(announce) {
    this.announce = announce;
  }

  show({ clock, score, streak, round }) {
    [this.#clock, this.#at] = [clock, performance.now()];
    if (round) write(byId("round-number"), round.number);
    if (score > Number(byId("score").textContent) && !matchMedia("(prefers-reduced-motion)").matches) {
      byId("score").animate({ scale: [1, 1.5, 1] }, 450);
    }
    write(byId("score"), score);
    write(byId("streak-count"), streak);
    byId("streak").hidden = streak < 2;
    this.tick();
  }

  /** Seconds since the last view. */
  get age() {
    return (performance.now() - this.#at) / 1000;
  }

  tick() {
    const left = Math.ceil(Math.max(0, this.#clock.left - (this.#clock.running ? this.age : 0)));
    if (left === this.#shown) return;
    if (left < this.#shown && CALLED_SECONDS.includes(left)) this.announce(`${left} seconds left.`);
    this.#shown = left;
    write(byId("clock"), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
    byId("clock").classList.toggle("low", left <= 15);
    byId("time").value = left;
  }
}
