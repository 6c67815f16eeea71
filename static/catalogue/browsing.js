// Moves between the catalogue's pages by replacing #view, so that the player never stops.

import { byId } from "../dom.js";
import { tell } from "./news.js";

let loading;

/** `arrived()` runs after each new view is in place. */
export function browseInPlace(arrived) {
  const root = byId("view").dataset.root;
  const isOurs = (url) => url.origin === location.origin && `${url.pathname}/`.startsWith(`${root}/`);
  const place = (url) => url.pathname + url.search;
  let shown = place(location);

  /** `how` is "push" for a new page, "replace" for a new choice on this one, and "return" for Back and Forward. */
  async function go(url, how) {
    const page = await load(url);
    if (!page) return;
    const focused = document.activeElement.id;
    if (how === "push") {
      history.replaceState({ top: scrollY }, "");
      history.pushState(null, "", url);
    } else if (how === "replace") history.replaceState(null, "", url);
    shown = place(url);
    document.title = page.title;
    byId("view").replaceWith(page.getElementById("view"));
    arrived();
    const target = (how === "replace" && byId(focused)) || document.querySelector("#view h1");
    if (target.matches("h1")) target.tabIndex = -1;
    target.focus({ preventScroll: true });
    if (how !== "replace") scrollTo(0, history.state?.top ?? 0);
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || link.hash || link.hasAttribute("download") || !isOurs(link)) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(new URL(link.href), "push");
  });
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method !== "get") return;
    event.preventDefault();
    const url = new URL(form.action);
    url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    go(url, "inPlace" in form.dataset ? "replace" : "push");
  });
  document.addEventListener("change", (event) => event.target.closest("[data-in-place]")?.requestSubmit());
  addEventListener("popstate", () => place(location) !== shown && go(new URL(location.href), "return"));
}

/** The page at this address, or nothing if a later one was asked for or it is not one of the catalogue's. */
async function load(url) {
  loading?.abort();
  const mine = (loading = new AbortController());
  byId("view").setAttribute("aria-busy", "true");
  try {
    const response = await fetch(url, { headers: { Accept: "text/html" }, signal: mine.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.getElementById("view")) return page;
    location.assign(url); // an error, or a request to sign in
  } catch (error) {
    if (error.name !== "AbortError") tell("The server cannot be reached. Check your connection and try again.", "bad");
  } finally {
    if (loading === mine) byId("view").removeAttribute("aria-busy");
  }
}
