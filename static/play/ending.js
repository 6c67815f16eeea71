// The end screen: the score, what the player added to the collection, their level, and the tracks that they heard.

import { byId, element, write } from "../dom.js";
import { get } from "../request.js";
import { showStanding } from "./standing.js";
import { credit } from "./verdict.js";

const PARTINGS = {
  finished: ["That’s the game", ""],
  left: ["You left the game", "What you finished still counts."],
  away: ["You were away too long", "The game went on without you. What you finished still counts."],
  idle: ["Your seat timed out", "Your partner was waiting, so they went on without you."],
  silent: ["The music would not play", "Several clips in a row failed to load. Check your connection, or try another browser."],
};

export async function showEnding({ score, parting, summary }) {
  const [title, note] = PARTINGS[parting];
  write(byId("end-title"), title);
  write(byId("end-note"), note);
  write(byId("end-score"), score.toLocaleString("en"));
  write(byId("end-won"), `${summary.won}/${summary.rounds}`);
  for (const count of ["tags", "agreed", "answers"]) write(byId(`end-${count}`), summary[count]);
  byId("tracks").replaceChildren(...summary.tracks.map((track) => element("li", {}, credit(track))));
  byId("heard").hidden = !summary.tracks.length;
  byId("end-standing").hidden = true;
  byId("feats").replaceChildren();
  document.dispatchEvent(new CustomEvent("earmark:finished"));

  const standing = await get("/standing").catch(() => null);
  if (!standing) return;
  byId("end-standing").hidden = false;
  byId("keep").hidden = !standing.guest;
  const feats = [
    showStanding(standing) && "Level up!",
    score > 0 && score === standing.best && standing.games > 1 && "Your best game",
    standing.days > 1 && `${standing.days} days in a row`,
    standing.place_today && `No. ${standing.place_today} today`,
  ];
  byId("feats").replaceChildren(...feats.filter(Boolean).map((feat) => element("li", { class: "chip warn" }, feat)));
}
