// A game in progress. It draws each view whole, with the player's unanswered moves laid over it for instant feedback.

import { byId, element, write } from "../dom.js";
import { advice } from "./advice.js";
import { Bonus } from "./bonus.js";
import { Describing } from "./describing.js";
import { remember } from "./memory.js";
import { Questions } from "./questions.js";
import { openReport } from "./report.js";
import { reveal } from "./reveal.js";
import { Scoreboard } from "./scoreboard.js";
import * as turntable from "./turntable.js";
import { fetchVocabulary } from "./vocabulary.js";

const PROMPTS = {
  describe: "Same clip, or different?",
  scout: "Be the first to describe this",
  verify: "Do these tags fit?",
  bonus: "Bonus: the odd one out",
};
const PARTNERS = { stranger: "Partner", friend: "Friend", replay: "Replay", machine: "Machine" };
const COMPANY = {
  stranger: "Live partner",
  friend: "Your friend, live",
  replay: "Not live: a replayed player",
  machine: "Not live: with the machine",
  "": "Solo round",
};
const REMARK_MS = 5000;
const GLANCE_MS = 500; // a press meant for the round must not skip its reveal

const table = byId("game");

export class Table {
  online = true;
  #socket;
  #view = null;
  #round = null; // the number of the round that is loaded
  #revealed = false;
  #canPlay = false;
  #actedAt = 0;
  #remark = null;
  #ticker;
  #scoreboard = new Scoreboard(announce);
  #describing = new Describing((move) => this.#move(move));
  #bonus = new Bonus((move) => this.#move(move));
  #questions = new Questions(byId("questions"), (question, answer) => this.#move({ type: "answer", question, answer }));

  constructor(socket) {
    this.#socket = socket;
    byId("pass").addEventListener("click", () => this.#move({ type: "pass" }));
    byId("next").addEventListener("click", () => this.#move({ type: "next" }));
    byId("leave").addEventListener("click", () => byId("leaving").showModal());
    byId("leave-now").addEventListener("click", () => this.#move({ type: "leave" }));
    byId("flag").addEventListener("click", () => this.#report());
  }

  get seated() {
    return this.#view !== null;
  }

  show(view) {
    const before = this.#view;
    const continued = view.game === before?.game;
    if (!continued) this.#sit();
    this.#view = view;
    this.#scoreboard.show(view);
    if (view.round && view.round.number !== this.#round) {
      const voided = continued && before.round && !this.#revealed && before.partner.live === view.partner.live;
      if (voided) this.remark("That round fell through, so here is another.");
      this.#begin(view.round);
    }
    if (continued && view.partner.live !== before.partner.live) {
      if (view.partner.live) this.remark("A live partner has joined you!", "good");
      else this.remark("Your partner has left. You play on with a stand-in.");
    }
    if (view.round?.phase !== before?.round?.phase) this.#actedAt = performance.now();
    if (!view.round) turntable.stop();
    turntable.preload(view.preload);
    this.#draw();
  }

  clear() {
    this.#view = null;
    clearInterval(this.#ticker);
    turntable.stop();
    byId("leaving").close();
  }

  refused({ reason, message }, move) {
    if (!this.seated) return;
    if (reason !== "late" && reason !== "early") {
      this.remark(message, "bad");
      if (move?.type === "say") this.#describing.offerAgain(move.tag);
    }
    this.#draw();
  }

  /** Show a message in place of the advice, for a moment. */
  remark(text, tone = "warn") {
    this.#remark = { line: [text, tone], until: performance.now() + REMARK_MS };
  }

  #sit() {
    this.#round = this.#remark = null;
    fetchVocabulary();
    clearInterval(this.#ticker);
    this.#ticker = setInterval(() => this.#tick(), 250);
  }

  #begin({ number, kind, company, audio, questions }) {
    [this.#round, this.#revealed, this.#canPlay] = [number, false, false];
    table.dataset.kind = kind;
    table.dataset.round = number;
    write(byId("prompt"), PROMPTS[kind]);
    write(byId("company"), COMPANY[company]);
    byId("company").dataset.company = company;
    write(byId("their-name"), PARTNERS[company] ?? "");
    byId("not-live").hidden = company !== "replay" && company !== "machine";
    this.#describing.begin();
    this.#bonus.begin();
    this.#questions.ask(questions);
    announce(`Round ${number}. ${PROMPTS[kind]} ${COMPANY[company]}.`);
    turntable.load(audio, {
      ready: () => {
        this.#canPlay = true;
        this.#draw();
      },
      failed: () => this.#move({ type: "fail" }),
    });
  }

  #move(move) {
    if (!this.seated) return;
    this.#socket.move({ ...move, round: this.#round ?? 0 });
    this.#actedAt = performance.now();
    if (move.type !== "hear") this.#remark = null;
    this.#draw();
  }

  /** The round as it will be once the server has taken the pending moves. */
  #expected() {
    const round = this.#view.round;
    if (!round) return null;
    const me = { ...round.me, answers: [...round.me.answers], sending: [] };
    for (const move of this.#socket.pending.filter((move) => move.round === round.number)) {
      if (move.type === "hear") me.heard = true;
      else if (round.phase === "reveal") me.next ||= move.type === "next";
      else if (move.type === "say") me.sending.push(move.tag);
      else if (move.type === "pass") me.passing = true;
      else if (move.type === "answer") me.answers[move.question] = move.answer;
      else Object.assign(me, { finished: true, guess: move.guess, pick: move.position });
    }
    me.finished ||= me.answers.length > 0 && me.answers.every(Boolean);
    return { ...round, me };
  }

  #draw() {
    const round = this.#expected();
    table.dataset.phase = round?.phase ?? "dealing";
    this.#tick();
    if (!round) return;
    const { kind, phase, me, partner } = round;
    if (phase === "loading" && this.#canPlay && !me.heard) return this.#move({ type: "hear" });
    if (phase !== "loading") turntable.start();
    if (phase === "reveal") return this.#reveal(round);
    if (kind === "verify") this.#questions.show(me.answers, phase === "playing" && !me.finished);
    else if (kind === "bonus") this.#bonus.show(round);
    else this.#describing.show(round);
    byId("pass").disabled = phase !== "playing" || me.passing;
    byId("pass").classList.toggle("asked", partner.passing);
  }

  #reveal(round) {
    write(byId("next-label"), round.me.next ? "Waiting…" : "Next");
    byId("next").setAttribute("aria-pressed", round.me.next);
    if (this.#revealed) return;
    this.#revealed = true;
    const { elements, spoken } = reveal(round, this.#view.streak, PARTNERS[round.company]);
    byId("reveal").replaceChildren(...elements);
    announce(spoken);
    if (["won", "lost", "done"].includes(round.reveal.outcome)) remember(`taught-${round.kind}`);
    document.dispatchEvent(new CustomEvent("earmark:scored"));
    byId("prompt").focus();
    byId("next").disabled = true;
    setTimeout(() => {
      byId("next").disabled = false;
      if (document.activeElement === byId("prompt")) byId("next").focus();
    }, GLANCE_MS);
  }

  #tick() {
    this.#scoreboard.tick();
    const round = this.#expected();
    const left = Math.max(0, (round?.left ?? 0) - this.#scoreboard.age);
    const idle = (performance.now() - this.#actedAt) / 1000;
    const remark = this.online && this.#remark?.until > performance.now() && this.#remark.line;
    const [text, tone = ""] = remark || advice({ ...this.#view, round }, { online: this.online, left, idle });
    write(byId("advice"), text);
    byId("advice").className = `advice ${tone}`;
    write(byId("next-seconds"), Math.ceil(left));
  }

  #report() {
    const { game, round } = this.#view;
    if (!round) return;
    const then = (reason) => {
      const current = this.#view?.game === game && this.#round === round.number;
      if (reason === "broken" && current && !this.#revealed) this.#move({ type: "fail" });
      else this.remark("Thank you. The researchers will see your report.", "good");
    };
    openReport({ game, audio: turntable.address() ?? round.audio[0] }, { partner: round.company !== "machine" && round.company, then });
  }
}

/** Tell a screen reader. */
function announce(text) {
  const log = byId("announcements");
  log.append(element("p", {}, text));
  if (log.children.length > 3) log.firstChild.remove();
}
