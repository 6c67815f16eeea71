// The page's one audio element and its controls (templates/play/parts.html).
// All sound goes through that element: a phone's mute switch silences Web Audio but not an element, and a phone
// lets an element start by itself only after a press has started that very element.

import { byId } from "../dom.js";
import { fetchClip, keepOnly, source } from "./crate.js";
import { recall, remember } from "./memory.js";
import * as tones from "./tones.js";

const STALL_MS = 8000;
const FLAT = Array(64).fill(0);

const audio = byId("audio");
const panel = byId("turntable");
const seek = byId("seek");
const volumes = document.querySelectorAll(".volume input");
const silence = tones.silence();
let chimeFile;
let unlocked = false;
let loaded = null; // {addresses, position, running, ready(), failed()}
let upcoming = [];
let stall;

/** Call it during a press. Without one, it finds out whether the browser allows sound anyway. */
export async function unlock() {
  if (unlocked) return;
  audio.src = silence;
  const refusal = await audio.play().catch((error) => error);
  unlocked = refusal?.name !== "NotAllowedError";
  showLock();
  if (unlocked && loaded) cue();
}

export function chime() {
  stop();
  audio.src = chimeFile ??= tones.chime();
  return audio.play().catch(() => {}); // the person is being asked whether they hear it
}

/** Get a round's clips ready without playing them. `ready` runs whenever one can play; `failed` runs once at most. */
export function load(addresses, { ready, failed }) {
  stop();
  loaded = { addresses, position: 0, running: false, ready, failed };
  keepOnly(addresses);
  upcoming = [];
  if (unlocked) cue();
  else unlock();
}

export function start() {
  if (!loaded || loaded.running) return;
  loaded.running = true;
  if (unlocked) play();
}

export function select(position) {
  if (!loaded) return;
  loaded.position = position;
  if (unlocked) cue();
}

export function stop() {
  loaded = null;
  clearTimeout(stall);
  audio.pause();
  audio.loop = false;
  showLock();
}

export function preload(addresses) {
  if (String(addresses) === String(upcoming)) return;
  upcoming = addresses;
  if (!loaded || audio.readyState >= audio.HAVE_FUTURE_DATA) fetchAhead();
}

export function toggle() {
  if (!loaded?.running) return;
  if (audio.paused) play();
  else audio.pause();
}

export function replay() {
  if (!loaded?.running) return;
  audio.currentTime = 0;
  play();
}

/** The address of the clip that is loaded. */
export const address = () => loaded?.addresses[loaded.position];

/** Seconds into the clip that is playing. */
export const elapsed = () => (audio.paused ? 0 : audio.currentTime);

function cue() {
  draw(FLAT);
  audio.loop = true;
  audio.src = source(address());
  audio.load();
  if (loaded.running) play();
}

function play() {
  audio.play().catch((error) => {
    if (error.name !== "NotAllowedError") return; // an unplayable clip also fires `error`
    unlocked = false;
    showLock();
  });
}

function fail() {
  const failed = loaded?.failed;
  stop();
  failed?.();
}

/** One clip at a time, this round's first, so that a slow line serves what is needed soonest. */
async function fetchAhead() {
  const round = loaded;
  for (const wanted of [...(round?.addresses ?? []), ...upcoming]) {
    if (round !== loaded) return;
    const levels = await fetchClip(wanted);
    if (levels && wanted === address()) draw(levels);
  }
}

function draw(levels) {
  const bars = levels.map((level, bar) => `M${bar + 0.5} ${(19.5 - 17 * level).toFixed(1)}V${(20.5 + 17 * level).toFixed(1)}`);
  for (const path of panel.querySelectorAll(".wave path")) path.setAttribute("d", bars.join(""));
}

/** Nobody should answer about a clip that the browser has kept from them. */
function showLock() {
  const locked = Boolean(loaded) && !unlocked;
  if (locked === byId("unlock").open) return;
  if (locked) byId("unlock").showModal();
  else byId("unlock").close();
}

function showProgress() {
  const share = loaded ? audio.currentTime / audio.duration || 0 : 0;
  panel.style.setProperty("--played", `${100 * share}%`);
  // A slider with the focus would be read out at each change.
  if (document.activeElement !== seek) seek.value = 100 * share;
}

function showState() {
  panel.classList.toggle("playing", !audio.paused);
  byId("toggle").setAttribute("aria-label", audio.paused ? "Play the clip" : "Pause the clip");
}

function setVolume(percent) {
  audio.volume = (percent / 100) ** 2; // closer to how loudness is heard
  for (const slider of volumes) slider.value = percent;
}

audio.addEventListener("canplay", () => {
  if (!loaded || audio.src === silence) return;
  fetchAhead();
  loaded.ready();
});
audio.addEventListener("error", () => audio.src !== silence && fail());
audio.addEventListener("waiting", () => {
  clearTimeout(stall);
  stall = setTimeout(() => !audio.paused && audio.readyState < audio.HAVE_FUTURE_DATA && fail(), STALL_MS);
});
for (const event of ["timeupdate", "emptied"]) audio.addEventListener(event, showProgress);
for (const event of ["play", "pause", "emptied"]) audio.addEventListener(event, showState);

byId("toggle").addEventListener("click", toggle);
byId("replay").addEventListener("click", replay);
byId("unlock").querySelector("button").addEventListener("click", unlock);
byId("unlock").addEventListener("close", showLock); // Escape must not uncover a silent round
seek.addEventListener("input", () => {
  if (loaded?.running && audio.duration) audio.currentTime = (audio.duration * Math.min(seek.value, 99)) / 100;
});
for (const slider of volumes) {
  slider.addEventListener("input", () => {
    setVolume(slider.value);
    remember("volume", slider.value);
  });
}
setVolume(Number(recall("volume")) || 90); // a visit never starts silent
draw(FLAT);
