// One line above the player that says what just happened, to the eye and to a screen reader.

import { byId } from "../dom.js";

const SHOWN_MS = 5000;
let timer;

export function tell(message, tone = "good") {
  const news = byId("news");
  news.className = `notice ${tone}`;
  news.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => (news.textContent = ""), SHOWN_MS);
}
