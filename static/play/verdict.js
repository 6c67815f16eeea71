// The pieces of a result: its banner, and a track's credit.

import { element } from "../dom.js";

export const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);

export function banner({ tone, headline, detail }, points) {
  const words = element("div", {}, element("h2", {}, headline), element("p", {}, detail));
  const gain = points ? [element("strong", { class: "gain" }, signed(points))] : [];
  return element("div", { class: `banner notice ${tone}` }, words, ...gain);
}

export function credit({ title, artist, licence }) {
  const lines = [element("cite", { dir: "auto" }, title || "Untitled")];
  lines.push(element("span", { dir: "auto" }, artist || "Unknown artist"));
  if (licence) lines.push(element("small", { dir: "auto" }, licence));
  return element("div", { class: "credit" }, ...lines);
}

export const tagChip = (tag, classes = "") => element("li", { class: `chip ${classes}`, dir: "auto" }, tag);
