// The dialog for reporting a clip or a partner.

import { byId, write } from "../dom.js";
import { post } from "../request.js";

const dialog = byId("report");
const form = dialog.querySelector("form");
let subject;
let sent;

/** `about` is `{audio, game}`, fixed now because the game moves on behind the dialog. `then(reason)` runs once it is stored. */
export function openReport(about, { partner, then }) {
  [subject, sent] = [about, then];
  form.reset();
  write(byId("report-problem"), "");
  byId("report-partner").hidden = !partner;
  dialog.showModal();
}

form.addEventListener("submit", async (event) => {
  if (event.submitter?.value === "cancel") return;
  event.preventDefault();
  const reason = form.elements.reason.value;
  try {
    await post("/reports", { ...subject, reason });
  } catch (error) {
    return write(byId("report-problem"), error.message);
  }
  dialog.close();
  sent(reason);
});
