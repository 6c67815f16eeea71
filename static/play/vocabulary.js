// Completion in a game. The vocabulary comes once a game: a request for each key would cost the server more than the
// game itself. Only a vocabulary too large to send whole is asked for the words that it left out.

import { suggestTags } from "../completion.js";
import { get } from "../request.js";

const MOST = 6;

const fold = (text) => text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().trimStart();

let entries = []; // [tag, folded], likeliest first
let whole = false;

export async function fetchVocabulary() {
  const answer = await get("/vocabulary").catch(() => null);
  if (answer) [entries, whole] = [answer.tags.map((tag) => [tag, fold(tag)]), answer.whole];
}

export function suggest(text) {
  const typed = fold(text);
  const found = matching(typed);
  if (/^no \S/.test(typed)) found.push(...matching(typed.slice(3)).filter((tag) => !tag.startsWith("no ")).map((tag) => `no ${tag}`));
  return found.length || whole ? [...new Set(found)].slice(0, MOST) : suggestTags(text);
}

/** Tags that start with the text, then those with a later word that does. */
function matching(typed) {
  const starting = entries.filter(([, folded]) => folded.startsWith(typed));
  const within = entries.filter(([, folded]) => folded.includes(` ${typed}`) && !folded.startsWith("no "));
  return [...starting, ...within].map(([tag]) => tag);
}
