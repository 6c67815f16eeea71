// The game page: from the Play press through the lobby to a game and its end.

import { byId, write } from "../dom.js";
import { showEnding } from "./ending.js";
import { checkSound, enter, showNotice, showScreen } from "./entrance.js";
import { randomCode, Socket } from "./socket.js";
import { Table } from "./table.js";

const ASK_MS = 2000;
const NO_GAME = {
  full: "Every seat is taken",
  consent: "Your consent is needed",
  invitation: "By invitation only",
  excluded: "You cannot play here",
};

let friend = byId("home").dataset.friend;
let asking = null; // the timer that repeats the request for a partner

const socket = new Socket({
  online(online) {
    table.online = online;
    showDelay(online ? "" : "The server cannot be reached. Trying again…");
    if (online && asking) ask();
  },
  turnedAway(reason) {
    if (reason === "unknown") giveUp("You are signed out", "Your session has ended, perhaps in another tab.", "Play");
    else if (reason === "full" && !table.seated) giveUp(NO_GAME.full, "The server is full. Try again in a minute.");
  },
  lobby({ state, message }) {
    showDelay(state === "empty" ? message : ""); // the asking goes on, so the game starts once there is music
    if (state in NO_GAME) giveUp(NO_GAME[state], message);
    else if (table.seated) giveUp("That game has ended", "It ended while you were away. What you finished still counts.", "Play again");
    else if (state === "idle" && !asking) goHome();
  },
  view(view) {
    stopAsking();
    if (view.over) {
      hangUp();
      showScreen("end");
      showEnding(view);
    } else {
      showScreen("game");
      table.show(view);
    }
  },
  refused: (refusal, move) => table.refused(refusal, move),
  trouble: ({ message }) => table.remark(message),
  elsewhere: () => giveUp("Open in another tab", "You can play in one tab at a time.", "Play here instead"),
});
const table = new Table(socket);

function play() {
  enter(() => {
    byId("waiting").classList.toggle("for-friend", Boolean(friend));
    write(byId("waiting-title"), friend ? "Waiting for your friend" : "Finding you a partner");
    byId("friend-link").value = location.href;
    write(byId("copy"), "Copy");
    showDelay("");
    showScreen("waiting");
    asking ??= setInterval(ask, ASK_MS);
    socket.open();
    ask();
  });
}

function playWith(code) {
  friend = code;
  history.replaceState(null, "", code ? `/?friend=${code}` : "/");
  play();
}

function ask() {
  socket.emit("play", friend ? { friend } : {});
}

function showDelay(cause) {
  write(byId("delay"), cause);
  byId("delay").hidden = !cause;
}

function stopAsking() {
  clearInterval(asking);
  asking = null;
}

function hangUp() {
  stopAsking();
  socket.close();
  table.clear();
}

function goHome() {
  hangUp();
  showScreen("home");
}

function giveUp(...notice) {
  hangUp();
  showNotice(...notice);
}

byId("play").addEventListener("click", () => playWith(byId("home").dataset.friend));
byId("invite")?.addEventListener("click", () => playWith(randomCode(8)));
for (const button of document.querySelectorAll(".anyone")) button.addEventListener("click", () => playWith(""));
for (const id of ["again", "retry"]) byId(id).addEventListener("click", play);
byId("test-sound").addEventListener("click", () => checkSound(() => showScreen("home")));
byId("cancel").addEventListener("click", () => {
  // The connection stays until the server agrees: a game may have begun at this very moment.
  stopAsking();
  socket.emit("cancel");
  showScreen("home");
});
byId("copy").addEventListener("click", async () => {
  byId("friend-link").select();
  // Browsers offer the clipboard only over HTTPS, which a classroom's server may lack.
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  write(byId("copy"), copied || document.execCommand("copy") ? "Copied" : "Selected");
});
if ("seated" in byId("home").dataset) socket.open();
