// Keeps the parts marked data-live up to date, by fetching the page again and swapping in those that changed.
// The server's templates stay the only place that draws anything. A hidden tab asks for nothing.

import { byId, write } from "../dom.js";

const POLL_MS = 2500;
const sent = new Map(); // each part's markup as it came, before the reader opened or localised anything in it
let newest = 0;

export function keepFresh() {
  for (const part of document.querySelectorAll("[data-live]")) sent.set(part.id, markup(part));
  localise(document);
  const poll = async () => {
    if (!document.hidden) await refresh();
    setTimeout(poll, POLL_MS);
  };
  setTimeout(poll, POLL_MS);
}

export async function refresh() {
  const asked = ++newest;
  let trouble = "";
  try {
    const response = await fetch(location.href, { redirect: "manual" });
    if (response.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (asked === newest) page.querySelectorAll("[data-live]").forEach(swap);
    } else {
      trouble = "This page has stopped updating. Reload it; you may have to sign in again.";
    }
  } catch {
    trouble = "The server cannot be reached, so this page is out of date. It keeps trying.";
  }
  write(byId("offline"), trouble);
  byId("offline").hidden = !trouble;
}

/** Without the forms' tokens, which differ each time. */
function markup(part) {
  return part.innerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
}

/** Rows must not move under someone who is copying text, listening, or about to press a row's button. */
function inUse(part) {
  const selection = getSelection();
  if (!selection.isCollapsed && selection.containsNode(part, true)) return true;
  return Boolean(part.querySelector("[data-play][aria-pressed=true], tr:hover form"));
}

function swap(fresh) {
  const part = byId(fresh.id);
  if (!part || sent.get(part.id) === markup(fresh) || inUse(part)) return;
  sent.set(part.id, markup(fresh));
  for (const fold of part.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${fold.id}`)?.toggleAttribute("open", fold.open);
  }
  const stops = () => [...part.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  stops()[focused]?.focus({ preventScroll: true });
  localise(part);
}

/** The server writes a chart's times in UTC. */
function localise(root) {
  for (const label of root.querySelectorAll("[data-moment]")) {
    const moment = new Date(label.dataset.moment);
    label.textContent = moment.toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  }
}
