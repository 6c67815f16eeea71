// A paid participant's time, and the way to their code once it is up.

import { write } from "../dom.js";
import { get } from "../request.js";

const POLL_MS = 15_000;
const bar = document.querySelector("[data-study]");

function describe({ state, seconds, needed }) {
  if (state === "completed") return ["Time is up.", "Get your completion code"];
  if (state === "playing") return [`${Math.floor(seconds / 60)} of ${Math.ceil(needed / 60)} minutes`, "Your study"];
  return ["Your time is not being counted.", "Go to the study"];
}

async function refresh() {
  const standing = await get(bar.dataset.study).catch(() => null); // the next poll tries again
  if (!standing) return;
  const [text, link] = describe(standing);
  write(bar.querySelector("[data-text]"), text);
  write(bar.querySelector("[data-link]"), link);
  bar.querySelector("progress").value = standing.seconds / standing.needed;
  bar.classList.toggle("good", standing.state === "completed");
  bar.classList.toggle("warn", !["playing", "completed"].includes(standing.state));
  bar.hidden = false;
}

for (const name of ["earmark:scored", "earmark:finished"]) document.addEventListener(name, refresh);
setInterval(refresh, POLL_MS);
refresh();
