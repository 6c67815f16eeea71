// The game's connection: Socket.IO 5 over a WebSocket, as docs/protocol.md describes.
// Moves go one at a time, and each is sent again with the same id until it is answered, across reconnects too.

const RESEND_MS = 2000;
const RESENDS = 4; // then the connection is taken for dead, whatever the browser says of it
const OPENING_MS = 10000;
const LONGEST_PAUSE_MS = 5000;

export class Socket {
  /** Moves that the server has not answered yet, oldest first. */
  pending = [];
  #on;
  #wire = null;
  #wanted = false;
  #joined = false;
  #game = null; // the game that the pending moves belong to
  #resumed = false; // a view has come on this connection
  #failures = 0;
  #silenceMs = OPENING_MS;
  #timer; // until the next attempt, or until silence means a dead connection
  #resend;
  #prefix = randomCode(6);
  #count = 0;

  /** `on` has a function for each event of the server, and `online(boolean)` and `turnedAway(reason)`. */
  constructor(on) {
    this.#on = on;
    addEventListener("offline", () => this.#wire && this.#lose());
    addEventListener("online", () => this.#wanted && this.open());
  }

  open() {
    this.#wanted = true;
    if (this.#wire) return;
    this.#wire = new WebSocket(`${location.origin.replace("http", "ws")}/socket.io/?EIO=4&transport=websocket`);
    this.#wire.onmessage = ({ data }) => this.#receive(data);
    this.#wire.onclose = () => this.#lose();
    this.#silenceMs = OPENING_MS;
    this.#watch();
  }

  close() {
    this.#wanted = false;
    this.pending = [];
    this.#hangUp();
  }

  /** Send now or not at all. */
  emit(event, data = {}) {
    if (this.#joined) this.#wire.send(`42${JSON.stringify([event, data])}`);
  }

  move(move) {
    this.pending.push({ ...move, id: this.#prefix + ++this.#count });
    if (this.pending.length === 1) this.#flush();
  }

  #flush(sent = 0) {
    clearTimeout(this.#resend);
    if (!this.#joined || !this.#resumed || !this.pending.length) return;
    if (sent > RESENDS) return this.#lose();
    this.emit("move", this.pending[0]);
    this.#resend = setTimeout(() => this.#flush(sent + 1), RESEND_MS);
  }

  #receive(packet) {
    if (packet.startsWith("0")) {
      const { pingInterval, pingTimeout } = JSON.parse(packet.slice(1));
      this.#silenceMs = pingInterval + pingTimeout;
      this.#wire.send("40");
    }
    this.#watch();
    if (packet === "2") this.#wire.send("3");
    else if (packet === "1" || packet.startsWith("41")) this.#lose();
    else if (packet.startsWith("40")) this.#join();
    else if (packet.startsWith("42")) this.#handle(...JSON.parse(packet.slice(2)));
    else if (packet.startsWith("44")) {
      this.#lose();
      this.#on.turnedAway(JSON.parse(packet.slice(2)).message);
    }
  }

  #join() {
    this.#joined = true;
    this.#on.online(true);
    this.#flush();
  }

  #handle(event, data) {
    if (event === "elsewhere") this.close();
    if (event === "view" || event === "lobby") this.#failures = 0;
    if (event === "view" && data.game !== this.#game) [this.#game, this.pending] = [data.game, []];
    const answer = event === "view" ? data.ack : event === "refused" ? data.id : null;
    const answered = answer && answer === this.pending[0]?.id ? this.pending.shift() : null;
    if (answered || (event === "view" && !this.#resumed)) {
      this.#resumed = true;
      this.#flush();
    }
    this.#on[event]?.(data, answered);
  }

  #watch() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), this.#silenceMs);
  }

  #lose() {
    this.#hangUp();
    // At random, so that a restarted server does not meet all of its players at once.
    const pause = Math.min(LONGEST_PAUSE_MS, 300 * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.open(), pause);
    this.#on.online(false);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    clearTimeout(this.#resend);
    this.#joined = this.#resumed = false;
    if (!this.#wire) return;
    this.#wire.onmessage = this.#wire.onclose = null;
    this.#wire.close();
    this.#wire = null;
  }
}

export function randomCode(bytes) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (n) => n.toString(16).padStart(2, "0")).join("");
}
