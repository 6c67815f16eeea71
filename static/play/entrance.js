// What comes before any listening, on the game page and the solo page: the screens, becoming a guest, the sound check.

import { byId, write } from "../dom.js";
import { get, post } from "../request.js";
import { recall, remember } from "./memory.js";
import * as turntable from "./turntable.js";

let afterCheck;

export function showScreen(id) {
  if (!byId(id).hidden) return;
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== id;
  document.body.classList.toggle("in-game", id === "game");
  scrollTo(0, 0);
  (byId(id).querySelector("[data-first]") ?? byId(id).querySelector("h1")).focus({ preventScroll: true });
}

/** A dead end, with a button to try again. */
export function showNotice(title, message, action = "Try again") {
  write(byId("notice-title"), title);
  write(byId("notice-message"), message);
  write(byId("retry"), action);
  showScreen("notice");
}

/** Call it during a press. `then` runs once the visitor may play and can hear. */
export async function enter(then) {
  turntable.unlock();
  try {
    const { next, heard } = await post(`/enter?next=${encodeURIComponent(location.pathname + location.search)}`);
    if (next) return location.assign(next);
    if (heard) remember("sound");
  } catch (error) {
    if (error.status === 400) return askForReload(); // the page's CSRF token does not fit the session
    return showNotice("You cannot play just now", error.message);
  }
  greet();
  if (recall("sound")) then();
  else checkSound(then);
}

function askForReload() {
  showNotice("This page is out of date", "You signed in or out in another tab, or this browser blocks cookies.", "Reload");
  byId("retry").addEventListener("click", () => location.reload());
}

/** A visitor has just become a guest with a name, which the page's header does not know yet. */
async function greet() {
  const link = document.querySelector('.who[href="/sign-in"]');
  const standing = link && (await get("/standing").catch(() => null));
  if (standing) Object.assign(link, { href: "/account", textContent: standing.name });
}

export function checkSound(then) {
  afterCheck = then;
  showScreen("check");
  turntable.chime();
}

// On a slow line the page shows before its script has come, and a press would be lost.
for (const button of byId("home").querySelectorAll("button")) button.disabled = false;
byId("chime").addEventListener("click", turntable.chime);
byId("hear").addEventListener("click", () => {
  remember("sound");
  afterCheck();
});

// A phone's keyboard covers the page without resizing it on iOS; the game fits itself to what stays visible.
function fit() {
  if (visualViewport.scale > 1.01) return; // zoomed in, not covered
  document.body.style.setProperty("--visible", `${visualViewport.height}px`);
  document.body.style.setProperty("--above", `${visualViewport.offsetTop}px`);
}
visualViewport.addEventListener("resize", fit);
visualViewport.addEventListener("scroll", fit);
