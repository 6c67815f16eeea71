// What a round's reveal shows, for each kind of round.

import { element } from "../dom.js";
import { comparison } from "./questions.js";
import { banner, credit, signed, tagChip } from "./verdict.js";

const LETTERS = "ABC";
const CUT_SHORT = { passed: "Passed", unfinished: "Round unfinished" };

/** The reveal's elements, and the same in a sentence for a screen reader. `other` names the partner. */
export function reveal(round, streak, other) {
  const { outcome, points } = round.reveal;
  const shown = { describe, scout, verify, bonus }[round.kind](round, streak, other);
  if (outcome in CUT_SHORT) Object.assign(shown, { headline: CUT_SHORT[outcome], tone: "" });
  const spoken = `${shown.headline}. ${shown.detail} ${points ? `${signed(points)} points.` : ""}`;
  return { elements: [banner(shown, points), ...shown.parts], spoken };
}

function describe({ me, partner, reveal }, streak, other) {
  const truth = reveal.same ? "same" : "different";
  const side = (tone, name, guess, track, tags) => {
    const said = guess === "unsure" ? "could not tell" : `said ${guess}`;
    return sleeve(tone, guess ? `${guess === truth ? "✓" : "✗"} ${name} ${said}` : name, track, tags);
  };
  const sides = [
    side("mine", "You", me.guess, reveal.mine[0], me.tags),
    side("theirs", other, reveal.guess, reveal.theirs[0], partner.tags),
  ];
  const won = reveal.outcome === "won";
  const wrong = me.guess === truth ? "Right, but it takes two" : "Not this time";
  const hint = reveal.guess === "unsure" ? " Your partner could not tell from your tags: give a few plain ones." : "";
  return {
    tone: won ? "good" : "bad",
    headline: won ? (streak > 1 ? `${streak} in a row!` : "Both right!") : wrong,
    detail: (reveal.same ? "You heard the same clip." : "You heard different clips.") + hint,
    parts: [element("div", { class: `sides ${truth}` }, ...sides)],
  };
}

function scout({ me, reveal }) {
  return {
    tone: me.tags.length ? "good" : "",
    headline: me.tags.length ? "Earmarked!" : "Nothing noted",
    detail: me.tags.length ? "A later player will guess from your words." : "This clip waits for someone else.",
    parts: [element("div", { class: "sides" }, sleeve("mine", "You heard", reveal.mine[0], me.tags))],
  };
}

function verify({ questions, me, reveal }, _streak, other) {
  const { table, ...summary } = comparison(questions, me.answers, reveal, other);
  return { ...summary, parts: [table, credit(reveal.mine[0])] };
}

function bonus({ me, reveal }, _streak, other) {
  const rows = reveal.mine.map((track, position) => {
    const picks = element("ul", { class: "chips" });
    if (position === me.pick) picks.append(tagChip("You", "mine"));
    if (position === reveal.pick) picks.append(tagChip(other, "theirs"));
    return element("div", { class: "card picked" }, element("b", {}, LETTERS[position]), credit(track), picks);
  });
  const won = reveal.outcome === "won";
  const picked = (position) => LETTERS[position] ?? "nothing";
  return {
    tone: won ? "good" : "",
    headline: won ? "Same ears!" : "You hear it differently",
    detail: won ? `You both picked ${picked(me.pick)}.` : `You picked ${picked(me.pick)}; they picked ${picked(reveal.pick)}.`,
    parts: rows,
  };
}

function sleeve(tone, heading, track, tags) {
  const chips = element("ul", { class: "chips" }, ...tags.map((tag) => tagChip(tag)));
  const record = element("div", { class: "pocket" }, element("span", { class: `record ${tone}` }));
  return element("div", { class: `side card eared ${tone}` }, element("h3", {}, heading), credit(track), chips, record);
}
