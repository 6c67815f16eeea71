"""Simulated players for the load benchmark, on WebSockets over loopback. Each acts once every two seconds."""

import asyncio
import itertools
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
import msgspec

PACE_SECONDS = 2
_numbers = itertools.count()


@dataclass
class Record:
    """What all players have seen."""

    sent: dict = field(default_factory=dict)  # tags on their way to a partner: when each was sent
    sides: dict = field(default_factory=dict)  # one player of each game, to tell its two seats apart
    delays: list = field(default_factory=list)
    acknowledged: list = field(default_factory=list)  # ids of tags
    moves: int = 0
    clips: int = 0
    turned_away: int = 0
    games: int = 0

    def arrived(self, key):
        if (sent := self.sent.pop(key, None)) is not None:
            self.delays.append(time.perf_counter() - sent)


class Client:
    """Speaks just enough Socket.IO, and connects again when the connection is lost."""

    def __init__(self, http, url, record, cookie=""):
        self.http, self.url, self.record, self.headers = http, url, record, {"Cookie": cookie}
        self.socket = None

    async def live(self):
        async with asyncio.TaskGroup() as tasks:
            self.tasks = tasks
            tasks.create_task(self._pace())
            while True:
                with suppress(aiohttp.ClientError, OSError):
                    await self._listen()
                self.socket = None
                await asyncio.sleep(random.uniform(0.5, 1.5))

    async def emit(self, event, data):
        try:
            if self.socket:
                await self.socket.send_str("42" + msgspec.json.encode([event, data]).decode())
        except (aiohttp.ClientError, OSError):
            pass  # `_listen` notices too

    async def _listen(self):
        address = f"{self.url}/socket.io/?EIO=4&transport=websocket"
        async with self.http.ws_connect(address, headers=self.headers) as socket:
            async for message in socket:
                text = message.data
                if message.type is not aiohttp.WSMsgType.TEXT or text.startswith("41"):
                    return
                if text.startswith("42"):
                    await self.receive(*msgspec.json.decode(text[2:]))
                elif text == "2":
                    await socket.send_str("3")
                elif text.startswith("0"):
                    await socket.send_str("40")
                elif text.startswith("40"):
                    self.socket = socket
                    await self.connected()
                elif text.startswith("44"):
                    self.record.turned_away += "full" in text
                    return

    async def _pace(self):
        due = time.monotonic() + random.uniform(0, PACE_SECONDS)
        while True:
            await asyncio.sleep(due - time.monotonic())
            due += PACE_SECONDS
            if self.socket:
                await self.act()

    async def connected(self):
        pass


class Chatter(Client):
    """For the textbook relay: joins a room, and sends tags."""

    def __init__(self, http, url, record, room):
        super().__init__(http, url, record)
        self.room = room

    @property
    def playing(self):
        return self.socket is not None

    async def connected(self):
        await self.emit("join", {"room": self.room})

    async def act(self):
        tag = f"tag {next(_numbers)}"
        self.record.sent[tag] = time.perf_counter()
        await self.emit("say", {"room": self.room, "tag": tag})

    async def receive(self, event, data):
        if event == "said":
            self.record.arrived(data["tag"])
        else:
            self.record.moves += 1


class Player(Client):
    """Plays whole games as the page does: fetches each clip, types 4 to 12 tags a round, guesses, and plays again."""

    def __init__(self, http, url, record, cookie, words):
        super().__init__(http, url, record, cookie)
        self.words, self.view, self.pending, self.in_flight = words, None, None, None
        self.fetched, self.round, self.plan, self.shown = {}, None, [], 0

    @property
    def playing(self):
        return self.socket is not None and self.view is not None and self.view["partner"]["live"]

    async def receive(self, event, data):
        if self.pending and self.pending["id"] in (data.get("ack"), data.get("id")):
            if event == "view" and self.pending["type"] == "say":
                self.record.acknowledged.append(self.pending["id"])
            elif self.pending["type"] == "say":
                self.record.sent.pop(self.in_flight, None)  # refused, as the round had ended
            self.pending = None
            self.record.moves += 1
        if event == "lobby":
            self.view = None
            self.record.turned_away += data["state"] == "full"
        elif event == "view":
            self.record.games += data["over"]
            self.view = None if data["over"] else data
            if self.view and data["round"]:
                await self._follow(data, data["round"])

    async def act(self):
        if self.pending:
            await self.emit("move", self.pending)
        elif self.view is None:
            await self.emit("play", {})
        elif (round := self.view["round"]) and (move := self._choose(round)):
            await self._move(**move)

    async def _follow(self, view, round):
        if self.round != (view["game"], round["number"]):
            self.round, self.shown = (view["game"], round["number"]), 0
            self.plan = random.sample(self.words, random.randint(4, 12))
            self.side = self.record.sides.setdefault(view["game"], self) is self
            wanted = round["audio"] + view["preload"]
            self.fetched = {a: self.fetched.get(a) or self.tasks.create_task(self._fetch(a)) for a in wanted}
        for tag in round["partner"]["tags"][self.shown :]:
            self.record.arrived((*self.round, not self.side, tag))
        self.shown = len(round["partner"]["tags"])
        if not self.pending and self._can_hear(round):
            await self._move("hear")

    def _can_hear(self, round):
        return (
            round["phase"] == "loading"
            and not round["me"]["heard"]
            and all(self.fetched[a].done() for a in round["audio"])
        )

    def _choose(self, round):
        me = round["me"]
        if round["phase"] != "playing":
            waiting = round["phase"] == "reveal" and not me["next"]
            return {"type": "next"} if waiting else {"type": "hear"} if self._can_hear(round) else None
        if round["kind"] in ("describe", "scout"):
            # Whoever has guessed goes on typing, so that the pace is the same for all.
            if (self.plan or me["finished"]) and (free := [w for w in self.plan or self.words if w not in me["tags"]]):
                self.plan = self.plan[1:]
                return {"type": "say", "tag": free[0]}
            return (
                {"type": "next"}
                if round["kind"] == "scout"
                else {"type": "guess", "guess": random.choice(["same", "different"])}
            )
        if me["finished"]:
            return None
        if round["kind"] == "bonus":
            return {"type": "pick", "position": random.randrange(3)}
        return {"type": "answer", "question": me["answers"].index(""), "answer": random.choice(["yes", "no"])}

    async def _move(self, type, **fields):
        self.pending = {"type": type, "id": f"m{next(_numbers)}", "round": self.round[1], **fields}
        if type == "say" and self.view["partner"]["live"]:
            self.in_flight = (*self.round, self.side, fields["tag"])
            self.record.sent[self.in_flight] = time.perf_counter()
        await self.emit("move", self.pending)

    async def _fetch(self, address):
        try:
            async with self.http.get(self.url + address, headers=self.headers) as response:
                response.raise_for_status()
                async for _ in response.content.iter_any():
                    pass
            self.record.clips += 1
        except (aiohttp.ClientError, OSError):
            pass  # the server was killed; the round is not worth failing for that
