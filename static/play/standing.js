// A player's level and its progress, as `/standing` gives them (templates/play/parts.html draws the same on the server).

import { byId, write } from "../dom.js";

/** Returns whether the level has risen since it was last shown. */
export function showStanding({ level, title, into, span }) {
  const risen = level > Number(byId("level").textContent);
  write(byId("level"), level);
  write(byId("level-title"), title);
  write(byId("level-left"), (span - into).toLocaleString("en"));
  Object.assign(byId("level-progress"), { max: span, value: into });
  return risen;
}
