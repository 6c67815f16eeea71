// A card of tags to answer Yes, No or Not sure, in a game or alone, and how it turned out.

import { element } from "../dom.js";
import { shortcuts } from "./keys.js";

const ANSWERS = { yes: "Yes", no: "No", unsure: "Not sure" };

export class Questions {
  #list;
  #onAnswer;
  #answers = [];
  #open = false;
  #current = 0; // the question that Y, N and U answer

  constructor(list, onAnswer) {
    this.#list = list;
    this.#onAnswer = onAnswer;
    shortcuts(list, {
      y: () => this.#answer(this.#current, "yes"),
      n: () => this.#answer(this.#current, "no"),
      u: () => this.#answer(this.#current, "unsure"),
      arrowup: () => this.#point(this.#current - 1),
      arrowdown: () => this.#point(this.#current + 1),
    });
  }

  ask(tags) {
    this.#current = 0;
    this.#open = false;
    this.#list.replaceChildren(...tags.map((tag, index) => this.#row(tag, index)));
  }

  /** `answers` has "" where there is none yet. */
  show(answers, open) {
    const opening = open && !this.#open;
    [this.#answers, this.#open] = [answers, open];
    [...this.#list.children].forEach((row, index) => {
      for (const button of row.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", button.value === answers[index]);
        button.disabled = !open;
      }
    });
    if (opening) this.#point(answers.indexOf(""));
    if (!open) this.#list.querySelector(".current")?.classList.remove("current");
  }

  #row(tag, index) {
    const buttons = Object.entries(ANSWERS).map(([answer, label]) => {
      const button = element("button", { type: "button", value: answer, disabled: true }, label);
      button.addEventListener("click", () => this.#answer(index, answer));
      return button;
    });
    const row = element("div", { class: "question", role: "group", "aria-label": tag, tabindex: -1 });
    row.append(element("bdi", {}, tag), ...buttons);
    row.addEventListener("focusin", () => this.#mark(index));
    return row;
  }

  #answer(index, answer) {
    if (!this.#open) return;
    this.#onAnswer(index, answer);
    const later = this.#answers.indexOf("", index);
    this.#point(later < 0 ? this.#answers.indexOf("") : later);
  }

  #point(index) {
    if (!this.#open || !this.#list.children[index]) return;
    this.#mark(index);
    this.#list.children[index].focus();
  }

  #mark(index) {
    this.#current = index;
    [...this.#list.children].forEach((row, at) => row.classList.toggle("current", at === index));
  }
}

/** A table of both sides' answers, with a sentence that sums it up. */
export function comparison(tags, mine, { answers: theirs, missed }, other) {
  const agreed = tags.map((_, index) => ["yes", "no"].includes(mine[index]) && mine[index] === theirs[index]);
  const chip = (answer, tone = "") => element("td", {}, element("span", { class: `chip ${tone}` }, ANSWERS[answer] ?? "–"));
  const rows = tags.map((tag, index) => {
    const [tone, verdict] = missed[index] ? ["bad", "✗ a check"] : agreed[index] ? ["good", "✓ agreed"] : ["", ""];
    const name = element("th", { scope: "row" }, element("bdi", {}, tag));
    return element("tr", {}, name, chip(mine[index], tone), chip(theirs[index], agreed[index] ? tone : ""), element("td", { class: `verdict ${tone}` }, verdict));
  });
  const heads = ["Tag", "You", other, "Result"].map((name) => element("th", { scope: "col" }, name));
  const table = element("table", { class: "compared" }, element("thead", {}, element("tr", {}, ...heads)), element("tbody", {}, ...rows));
  if (missed.includes(true)) {
    return { table, tone: "bad", headline: "Missed a check", detail: "A check is a tag whose answer is known. “Not sure” never costs points." };
  }
  const count = agreed.filter(Boolean).length;
  const headline = count === tags.length ? "In full agreement!" : `Agreed on ${count} of ${tags.length}`;
  return { table, tone: count ? "good" : "", headline, detail: "Every honest answer helps, agreed or not." };
}
