// The solo verification page: one card of tags after another, with no clock and no partner.

import { byId, write } from "../dom.js";
import { post } from "../request.js";
import { enter, showNotice, showScreen } from "./entrance.js";
import { shortcuts } from "./keys.js";
import { comparison, Questions } from "./questions.js";
import { openReport } from "./report.js";
import { showStanding } from "./standing.js";
import * as turntable from "./turntable.js";
import { banner, credit, signed } from "./verdict.js";

const FAILURES = 3; // clips in a row that do not play

const table = byId("game");
let card = null;
let upcoming = null;
let answers = [];
let heardAt = 0;
let failures = 0;
let [cards, score] = [0, 0];

const questions = new Questions(byId("questions"), (index, answer) => {
  answers[index] = answer;
  questions.show(answers, answers.includes(""));
  if (!answers.includes("")) submit();
});

function advise(text = "", tone = "") {
  write(byId("advice"), text);
  byId("advice").className = `advice ${tone}`;
}

function giveUp(...notice) {
  turntable.stop();
  showNotice(...notice);
}

async function deal(skip = null) {
  turntable.stop();
  table.dataset.phase = "loading";
  questions.show(answers, false);
  try {
    show((await post("/verify/cards", { skip })).card);
  } catch (error) {
    giveUp("No card just now", error.message);
  }
}

function show(dealt) {
  card = dealt;
  if (!card) {
    return giveUp("All caught up", "There is nothing for you to check just now. Playing the game makes new suggestions.", "Look again");
  }
  showScreen("game");
  table.dataset.phase = "loading";
  answers = card.questions.map(() => "");
  questions.ask(card.questions);
  advise("Cueing up the music…");
  turntable.load([card.audio], { ready, failed });
}

function ready() {
  if (table.dataset.phase !== "loading") return;
  table.dataset.phase = "playing";
  [heardAt, failures] = [performance.now(), 0];
  turntable.start();
  questions.show(answers, true);
  if (cards) advise();
  else advise("Some tags are checks with a known answer. “Not sure” is always safe.", "lesson");
}

function failed() {
  if (table.dataset.phase === "reveal") return;
  if (++failures < FAILURES) return deal(card.number);
  failures = 0;
  giveUp("The music would not play", "Several clips in a row failed to load. Check your connection, or try another browser.");
}

async function submit() {
  table.dataset.phase = "sending";
  let result;
  try {
    result = await post("/verify/answers", { card: card.number, answers, seconds: (performance.now() - heardAt) / 1000 });
  } catch (error) {
    if (error.status === 409) return deal();
    table.dataset.phase = "playing";
    questions.show(answers, true);
    return advise(`${error.message} Press an answer to send them again.`, "bad");
  }
  const { table: compared, ...summary } = comparison(card.questions, answers, result, "Machine");
  byId("reveal").replaceChildren(banner(summary, result.points), compared, credit(result.track));
  write(byId("announcements"), `${summary.headline}. ${signed(result.points)} points.`);
  write(byId("cards"), ++cards);
  score += result.points;
  write(byId("score"), score < 0 ? signed(score) : score);
  if (showStanding(result.standing)) advise("Level up!", "good");
  else advise();
  upcoming = result.next;
  if (upcoming) turntable.preload([upcoming.audio]);
  table.dataset.phase = "reveal";
  byId("next").focus();
  document.dispatchEvent(new CustomEvent("earmark:scored"));
}

function skip() {
  if (table.dataset.phase === "playing") deal(card.number);
}

for (const id of ["start", "retry"]) byId(id).addEventListener("click", () => enter(deal));
byId("next").addEventListener("click", () => show(upcoming));
byId("pass").addEventListener("click", skip);
byId("flag").addEventListener("click", () => openReport({ audio: card.audio }, { partner: false, then: skip }));
shortcuts(table, { s: skip, r: turntable.replay, " ": turntable.toggle });
