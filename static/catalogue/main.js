// The catalogue's pages. Listeners sit on the document, since browsing replaces what is in it.

import { complete } from "../completion.js";
import { byId } from "../dom.js";
import { get } from "../request.js";
import { browseInPlace } from "./browsing.js";
import { markPlaying } from "./player.js";
import "./tagging.js";

const SOURCES = {
  search: async (q) => (await get(`${byId("view").dataset.root}/api/complete?${new URLSearchParams({ q })}`)).completions,
  tag: async (q) => (await get(`/api/tags?${new URLSearchParams({ q, category: byId("category").value })}`)).tags,
};

function prepare() {
  for (const input of document.querySelectorAll("[data-complete]")) {
    const source = input.dataset.complete;
    complete(input, {
      suggest: (text) => SOURCES[source](text).catch(() => []), // typing goes on without completions
      choose: () => source === "search" && input.form.requestSubmit(),
    });
  }
  markPlaying();
}

browseInPlace(prepare);
prepare();
