// The player at the foot of the page. Pressing a clip queues the list that it is in, and the queue outlives the page.

import { byId, write } from "../dom.js";
import { tell } from "./news.js";

const sound = byId("sound");
let queue = []; // each with audio, page, title and artist
let position = 0;

const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function start(at) {
  const clip = queue[at];
  if (!clip) return;
  position = at;
  sound.src = clip.audio;
  resume();
  byId("player").hidden = false;
  byId("now-title").href = clip.page;
  write(byId("now-title"), clip.title);
  write(byId("now-artist"), clip.artist);
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === queue.length - 1;
  if (navigator.mediaSession) navigator.mediaSession.metadata = new MediaMetadata({ title: clip.title, artist: clip.artist });
}

// The promise also fails when another clip is pressed first; the error event reports what matters.
const resume = () => sound.play().catch(markPlaying);
const toggle = () => (sound.paused ? resume() : sound.pause());

function playFrom(button) {
  const buttons = [...(button.closest("[data-queue]")?.querySelectorAll("[data-audio]") ?? [button])];
  queue = buttons.map(({ dataset }) => ({ ...dataset }));
  start(buttons.indexOf(button));
}

/** Show on every button whether its clip is the one that sounds. */
export function markPlaying() {
  for (const button of document.querySelectorAll("[data-audio]")) {
    button.setAttribute("aria-pressed", !sound.paused && button.dataset.audio === queue[position]?.audio);
  }
  byId("pause").setAttribute("aria-label", sound.paused ? "Play" : "Pause");
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-audio]");
  if (button?.dataset.audio === sound.getAttribute("src") && !sound.error) toggle();
  else if (button) playFrom(button);
  else if (target.closest("[data-play-all]")) playFrom(target.closest("section").querySelector("[data-audio]"));
});
byId("pause").addEventListener("click", toggle);
byId("previous").addEventListener("click", () => start(position - 1));
byId("next").addEventListener("click", () => start(position + 1));
byId("seek").addEventListener("input", ({ target }) => (sound.currentTime = target.value));
byId("volume").addEventListener("input", ({ target }) => (sound.volume = target.value));
navigator.mediaSession?.setActionHandler("previoustrack", () => start(position - 1));
navigator.mediaSession?.setActionHandler("nexttrack", () => start(position + 1));

sound.addEventListener("play", markPlaying);
sound.addEventListener("pause", markPlaying);
sound.addEventListener("ended", () => start(position + 1));
sound.addEventListener("durationchange", () => (byId("seek").max = Math.floor(sound.duration) || 0));
sound.addEventListener("timeupdate", () => {
  byId("seek").value = sound.currentTime;
  byId("seek").setAttribute("aria-valuetext", minutes(sound.currentTime));
  write(byId("clock"), minutes(sound.currentTime));
});
sound.addEventListener("error", () => {
  tell(`“${queue[position].title}” cannot be played.`, "bad");
  sound.pause();
  start(position + 1);
});
