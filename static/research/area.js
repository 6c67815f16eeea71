// What every page of the area can ask for with a data attribute: listening, copying, completing tags, live parts.

import { complete } from "../completion.js";
import { byId } from "../dom.js";
import { get } from "../request.js";
import { keepFresh } from "./live.js";

const sound = new Audio();
let playing = null;

function stop() {
  sound.pause();
  playing?.setAttribute("aria-pressed", false);
  playing = null;
}

function toggleSound(button) {
  const again = button === playing;
  stop();
  if (again) return;
  playing = button;
  button.setAttribute("aria-pressed", true);
  sound.src = button.dataset.play;
  sound.play().catch(() => playing === button && stop());
}

async function copy(button) {
  const field = button.previousElementSibling;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C"; // browsers keep the clipboard from pages on plain HTTP
  }
}

function fill(button) {
  const field = byId(button.dataset.fill);
  field.value = [field.value, button.dataset.text].filter(Boolean).join("\n\n");
  field.focus();
  button.hidden = true;
}

sound.addEventListener("ended", stop);
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-play]")) toggleSound(target);
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-fill]")) fill(target);
});

async function tagsLike(text) {
  const answer = await get(`/research/tags/names?${new URLSearchParams({ q: text })}`).catch(() => null);
  return answer?.tags ?? [];
}

for (const field of document.querySelectorAll("[data-tags]")) complete(field, { suggest: tagsLike });

// A row's button reloads the list, which should come back where it was.
document.addEventListener("submit", ({ target }) => {
  if (target.closest("td, li")) sessionStorage.setItem(`scroll ${location.href}`, scrollY);
});
const left = sessionStorage.getItem(`scroll ${location.href}`);
sessionStorage.removeItem(`scroll ${location.href}`);
if (left && !document.querySelector(".flash.bad")) scrollTo(0, left);

// On a phone the sections are one strip that scrolls.
const strip = document.querySelector(".sections");
strip.scrollLeft = (strip.querySelector("[aria-current]")?.offsetLeft ?? 0) - strip.clientWidth / 3;

if (document.querySelector("[data-live]")) keepFresh();
