// Votes and annotations. The server draws each cloud, and a change asks it for the cloud again.

import { byId, write } from "../dom.js";
import { post } from "../request.js";
import { tell } from "./news.js";

const root = byId("view").dataset.root;
const DONE = { 1: "Confirmed", "-1": "Rejected", 0: "Took back your vote on" };
let turn = Promise.resolve();

/** Run changes one after the other, so that quick presses reach the server in their order. */
function inTurn(change, failed = (error) => tell(error.message, "bad")) {
  turn = turn.then(change).catch(failed);
}

const tagsIn = (holder) => new Map([...holder.querySelectorAll("[data-tag]")].map((item) => [item.dataset.tag, item]));

async function redraw(holder) {
  const response = await fetch(`${root}/clip/cloud?${new URLSearchParams({ id: holder.dataset.cloud })}`);
  if (!response.ok) throw new Error("The tags could not be loaded. Reload the page.");
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".cloud");
  // Tags keep their places, so that none moves from under the pointer, and the focus stays on its button.
  const [before, after] = [tagsIn(holder), tagsIn(fresh)];
  fresh.prepend(...[...before.keys()].map((tag) => after.get(tag)).filter(Boolean));
  const focused = holder.contains(document.activeElement) ? document.activeElement : null;
  holder.replaceChildren(fresh);
  if (!focused) return;
  const again = after.get(focused.closest("[data-tag]")?.dataset.tag)?.querySelector(`[data-vote="${focused.dataset.vote}"]`);
  (again ?? holder.querySelector("a") ?? byId("tag"))?.focus();
}

function vote(holder, tag, pressed) {
  inTurn(async () => {
    const again = tagsIn(holder).get(tag)?.querySelector(`[data-vote="${pressed}"][aria-pressed="true"]`);
    const answer = await post(`${root}/api/vote`, { clip_id: holder.dataset.cloud, tag, vote: again ? 0 : pressed });
    await redraw(holder);
    tell(`${DONE[answer.vote]} “${tag}”. ${answer.score ? `Its score is ${answer.score}.` : "It is gone."}`);
  });
}

function annotate(form) {
  const [holder, note, input] = [byId("cloud"), byId("tag-note"), byId("tag")];
  const body = { clip_id: holder.dataset.cloud, ...Object.fromEntries(new FormData(form)) };
  const say = (message, bad) => {
    write(note, message);
    note.classList.toggle("bad", bad);
    input.setAttribute("aria-invalid", bad);
  };
  input.value = "";
  inTurn(
    async () => {
      const { tag, vote, tags } = await post(`${root}/api/annotate`, body);
      const category = tags.find((mark) => mark.tag === tag)?.category;
      await redraw(holder);
      say(vote < 0 ? `Noted: no “${tag}”.` : `Added “${tag}”${category ? ` under ${category}` : ""}.`, false);
    },
    (error) => {
      input.value ||= body.tag;
      say(error.message, true);
    },
  );
}

document.addEventListener("click", ({ target }) => {
  const holder = target.closest("[data-cloud]");
  const button = target.closest("[data-vote]");
  if (button) vote(holder, button.closest("[data-tag]").dataset.tag, Number(button.dataset.vote));
  else if (target.closest("[data-correct]")) inTurn(() => redraw(holder));
});
document.addEventListener("submit", (event) => {
  if (event.target.id !== "annotate") return;
  event.preventDefault();
  annotate(event.target);
});
