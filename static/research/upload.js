// Sends files in pieces, a few files at a time, and then asks for their import.
// What has arrived is remembered, so submitting again after a failure sends only the rest.

import { byId, write } from "../dom.js";
import { post, RequestError } from "../request.js";
import { refresh } from "./live.js";

const AT_ONCE = 3;
const BATCHES = "/research/add/batches";

const megabytes = (bytes) => `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
const files = (count) => `${count.toLocaleString("en")} ${count === 1 ? "file" : "files"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const warnOnLeaving = (event) => event.preventDefault();

/** Every file under what was dropped. */
async function filesUnder(entries) {
  const found = [];
  for (const entry of entries) {
    if (entry.isFile) {
      found.push({ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) });
      continue;
    }
    const reader = entry.createReader();
    let some; // a reader gives a hundred entries at a time
    while ((some = await new Promise((...ends) => reader.readEntries(...ends))).length) {
      found.push(...(await filesUnder(some)));
    }
  }
  return found;
}

class Upload {
  audio = [];
  batch = null;
  arrived = new Set();

  constructor(form) {
    this.form = form;
    this.part = (name) => form.querySelector(`[data-${name}]`);
    this.button = form.querySelector(".primary");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    this.part("table").addEventListener("change", () => this.forget());
  }

  forget() {
    this.batch = null;
    this.arrived.clear();
    this.complain("");
  }

  complain(message) {
    write(this.part("problem"), message);
    this.part("problem").hidden = !message;
  }

  choose(chosen) {
    if (this.button.disabled) return;
    const audioName = new RegExp(this.form.dataset.name, "i");
    const largest = Number(this.form.dataset.largest);
    const isAudio = ({ file }) => !file.name.startsWith("._") && audioName.test(file.name);
    const audio = chosen.filter(isAudio);
    const tooLarge = audio.filter(({ file }) => file.size > largest);
    this.forget();
    this.audio = audio.filter(({ file }) => file.size <= largest).map((item) => ({ ...item, part: "audio" }));
    const others = chosen.length - audio.length;
    const size = megabytes(sum(this.audio.map(({ file }) => file.size)));
    write(this.part("status"), `Chosen: ${files(this.audio.length)}, ${size}.${others ? ` Left out, as not audio: ${files(others)}.` : ""}`);
    this.complain(tooLarge.map(({ path }) => `${path} is left out: the limit is ${megabytes(largest)}.`).join("\n"));
  }

  async submit() {
    if (this.part("audio") && !this.audio.length) return this.complain("Choose some audio files first.");
    const tables = [...this.part("table").files].map((file) => ({ file, path: file.name, part: "table" }));
    const largest = Number(this.form.dataset.largest);
    if (tables[0]?.file.size > largest) return this.complain(`The table is larger than the limit of ${megabytes(largest)}.`);
    const options = new FormData(this.form);
    this.complain("");
    this.busy(true);
    try {
      this.batch ??= (await post(BATCHES)).batch;
      await this.sendAll([...tables, ...this.audio]);
      await post(`${BATCHES}/${this.batch}/import`, options);
      this.audio = [];
      this.forget();
      for (const input of this.form.querySelectorAll("[type=file]")) input.value = "";
      write(this.part("status"), "Uploaded. The import goes on even if you leave this page.");
      await refresh();
      byId("imports").querySelector("article")?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.status === 400) this.forget(); // the batch itself was refused, and may have expired
      this.complain(error.message + (this.batch ? " Files that have arrived will not be sent again." : ""));
    } finally {
      this.busy(false);
    }
  }

  busy(sending) {
    for (const control of this.form.querySelectorAll("button, [type=file]")) control.disabled = sending;
    this.part("sending").hidden = !sending;
    window[sending ? "addEventListener" : "removeEventListener"]("beforeunload", warnOnLeaving);
  }

  async sendAll(items) {
    const waiting = items.filter(({ file }) => !this.arrived.has(file));
    const total = sum(items.map(({ file }) => file.size));
    let sent = total - sum(waiting.map(({ file }) => file.size));
    const pieceBytes = Number(this.form.dataset.piece);
    const lane = async () => {
      for (let item; (item = waiting.shift()); ) {
        const { file, path, part } = item;
        for (let offset = 0; offset < Math.max(file.size, 1); offset += pieceBytes) {
          const piece = file.slice(offset, offset + pieceBytes);
          const body = new FormData();
          for (const [name, value] of Object.entries({ part, path, size: file.size, offset, piece })) body.set(name, value);
          await post(`${BATCHES}/${this.batch}/files`, body);
          sent += piece.size;
          this.form.querySelector("progress").value = sent / (total || 1);
        }
        this.arrived.add(file);
        write(this.part("status"), `Sent ${this.arrived.size.toLocaleString("en")} of ${files(items.length)}.`);
      }
    };
    const outcomes = await Promise.allSettled(Array.from({ length: AT_ONCE }, lane));
    const failure = outcomes.find(({ status }) => status === "rejected");
    if (failure) throw failure.reason;
  }
}

new Upload(byId("table-upload"));
const music = new Upload(byId("audio-upload"));

for (const input of music.form.querySelectorAll("[data-audio]")) {
  input.addEventListener("change", () => {
    music.choose([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
  });
}

const zone = music.form.querySelector(".dropzone");
zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("ready");
});
zone.addEventListener("dragleave", () => zone.classList.remove("ready"));
zone.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("ready");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  music.choose(await filesUnder(entries));
});
