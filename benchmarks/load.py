"""How many players one web process holds, beside a textbook Flask-SocketIO relay. All traffic is on loopback.

Simulated players join in stages. A stage holds if 99% of tags reach the partner within 100 ms, 95% of the players
are in a game, and they keep their pace. Earmark plays real games on 5,000 generated clips, serves their audio, and
learns meanwhile.
`--full` adds a 10-minute soak, and 20 kills with SIGKILL at random moments.
"""

import argparse
import asyncio
import gc
import json
import os
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import numpy as np
import psutil
import uvloop
from crowd import PACE_SECONDS, Chatter, Player, Record
from load_campaign import WORDS, prepare

LIMIT_SECONDS = 0.1
MUST_RATIO, MUST_KILOBYTES = 5, 150
RELAY_STAGES = range(100, 3001, 100)
EARMARK_STAGES = [1000, 1500, *range(2000, 7001, 250)]
JOINS_PER_SECOND = 150


class Server:
    def __init__(self, command, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._command = [sys.executable, "-m", *(str(word).format(port=port) for word in command)]
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("EARMARK_")} | environment

    async def start(self, http):
        self._process = subprocess.Popen(
            self._command, env=self._environment, stdout=subprocess.DEVNULL, process_group=0
        )
        for _ in range(600):
            with suppress(aiohttp.ClientError):
                async with http.get(f"{self.url}/healthz") as response:
                    if response.ok:
                        self.web = psutil.Process(self._process.pid).children()[0]
                        return
            await asyncio.sleep(0.1)
        raise SystemExit("The server did not start.")

    def kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


@dataclass
class Stage:
    players: int
    playing: int
    rate: float  # acknowledged moves a second
    p50: float
    p99: float
    cpu: float  # the web process's share of one core
    kilobytes: float  # its growth since idle, for each player

    @property
    def holds(self):
        return (
            self.p99 < LIMIT_SECONDS
            and self.playing >= 0.95 * self.players
            and self.rate >= 0.85 * self.players / PACE_SECONDS
        )

    def __str__(self):
        cells = [f"{count:,.0f}" for count in (self.players, self.playing, self.rate)]
        cells += [f"{1000 * self.p50:.0f} ms", f"{1000 * self.p99:.0f} ms"]
        cells += [f"{self.cpu:.0%}", f"{1e6 * self.cpu / max(self.rate, 1):.0f} µs", f"{self.kilobytes:.0f} KB"]
        return f"| {' | '.join(cells)} | {'yes' if self.holds else 'no'} |"


class Trial:
    def __init__(self, server, http, new_client):
        self.server, self.http, self._new_client = server, http, new_client
        self.record, self.clients, self.tasks = Record(), [], []
        self._idle = server.web.memory_info().rss

    async def grow(self, players):
        while len(self.clients) < players:
            for _ in range(10):
                self.clients.append(self._new_client(self, len(self.clients)))
                self.tasks.append(asyncio.create_task(self.clients[-1].live()))
            await asyncio.sleep(10 / JOINS_PER_SECOND)
        await asyncio.sleep(2 * PACE_SECONDS + 1)

    async def measure(self, seconds, players=None):
        record, web = self.record, self.server.web
        gc.collect()  # now, so that the players' own pauses do not count as the server's
        await asyncio.sleep(1)
        record.sent.clear()
        record.delays.clear()
        moves, cpu, began = record.moves, sum(web.cpu_times()[:2]), time.perf_counter()
        await asyncio.sleep(seconds)
        now = time.perf_counter()
        overdue = [now - sent for sent in record.sent.values() if now - sent > LIMIT_SECONDS]
        p50, p99 = np.percentile(record.delays + overdue or [np.inf], [50, 99])
        players = players or len(self.clients)
        stage = Stage(
            players,
            sum(client.playing for client in self.clients),
            (record.moves - moves) / (now - began),
            p50,
            p99,
            (sum(web.cpu_times()[:2]) - cpu) / (now - began),
            (web.memory_info().rss - self._idle) / 1000 / players,
        )
        print(stage, flush=True)
        return stage

    async def climb(self, stages, seconds):
        """The largest stage that holds. One miss is tried again, for both servers alike, as the cores are shared."""
        best = None
        for players in stages:
            await self.grow(players)
            stage = await self.measure(seconds)
            if not stage.holds and not (stage := await self.measure(seconds)).holds:
                break
            best = stage
        return best


@asynccontextmanager
async def trial(title, server, new_client):
    print(f"\n{title}\n\n| Players | Playing | Moves/s | p50 | p99 | CPU | CPU a move | Memory a player | Holds |")
    print("|---" * 9 + "|")
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(
        connector=connector, cookie_jar=aiohttp.DummyCookieJar(), read_bufsize=2**20
    ) as http:
        running = None
        try:
            await server.start(http)
            yield (running := Trial(server, http, new_client))
        finally:
            server.kill()
            for task in running.tasks if running else ():
                task.cancel()
            await asyncio.gather(*(running.tasks if running else ()), return_exceptions=True)


def relay_trial(scratch, wal):
    command = [
        "gunicorn",
        "-k",
        "gevent",
        "--worker-connections",
        10_000,
        "--log-level",
        "warning",
        "--no-control-socket",
    ]
    command += ["-b", "127.0.0.1:{port}", "--chdir", Path(__file__).parent, "textbook_relay:app"]
    server = Server(command, RELAY_DATABASE=str(scratch / f"relay-{wal}.db"), RELAY_WAL="yes" * wal)
    return trial(
        "Textbook relay" + ", tuned to SQLite's WAL" * wal,
        server,
        lambda t, n: Chatter(t.http, server.url, t.record, f"room {n // 2}"),
    )


def earmark_trial(title, folder, capacity):
    cookies = prepare(folder, players=2 * capacity)
    server = Server(["earmark.server.cli", "--data", folder, "serve", "--port", "{port}", "--max-players", capacity])
    return trial(title, server, lambda t, n: Player(t.http, server.url, t.record, cookies[n], WORDS))


async def overfill(folder, capacity):
    async with earmark_trial(
        f"Earmark with --max-players {capacity}, and 20% more who try", folder, capacity
    ) as running:
        await running.grow(capacity * 6 // 5)
        stage = await running.measure(10, capacity)
        print(f"\n{stage.playing:,} play. Newcomers heard {running.record.turned_away:,} times that it is full.")
        return stage.holds and stage.playing <= capacity and running.record.turned_away > 0


async def soak(folder, players):
    async with earmark_trial("Earmark, one row a minute", folder, 2 * players) as running:
        await running.grow(players)
        stages = [await running.measure(60) for _ in range(10)]
        growth = stages[-1].kilobytes / stages[4].kilobytes - 1
        print(f"\n{running.record.games // 2:,} games ended. Memory grew by {growth:.1%} in the last five minutes.")
        return growth < 0.1 and stages[-1].kilobytes < MUST_KILOBYTES


async def kills(folder, players):
    async with earmark_trial("Earmark after 20 kills", folder, 2 * players) as running:
        await running.grow(players)
        for _ in range(20):
            await asyncio.sleep(random.uniform(3, 6))
            running.server.kill()
            await running.server.start(running.http)
        await asyncio.sleep(5)
        stage = await running.measure(10)
        acknowledged = list(running.record.acknowledged)
    with closing(sqlite3.connect(folder / "earmark.db")) as database:
        stored = Counter(json.loads(text).get("id") for (text,) in database.execute("SELECT command FROM log"))
        (lost,) = database.execute("SELECT count(*) FROM seats WHERE parting != 'finished'").fetchone()
    missing, doubled = sum(not stored[move] for move in acknowledged), sum(stored[move] > 1 for move in acknowledged)
    print(f"\n{len(acknowledged):,} acknowledged tags: {missing} missing, {doubled} doubled. {lost} seats were lost.")
    return not (missing or doubled or lost) and stage.playing >= 0.95 * players


async def main(scratch, full):
    async with relay_trial(scratch, wal=False) as running:
        relay = await running.climb(RELAY_STAGES, 6)
    async with relay_trial(scratch, wal=True) as running:
        tuned = await running.climb(RELAY_STAGES[1::2], 6)
    async with earmark_trial("Earmark", scratch / "climb", EARMARK_STAGES[-1] + 500) as running:
        earmark = await running.climb(EARMARK_STAGES, 12)
    if not (relay and tuned and earmark):
        raise SystemExit("A server held no stage at all. Is the machine quiet?")
    ratio = earmark.players / relay.players
    print(f"\nEarmark holds {earmark.players:,} players and the relay {relay.players:,}: {ratio:.1f}x.")
    print(f"The relay tuned to WAL holds {tuned.players:,}: {earmark.players / tuned.players:.1f}x.")
    floors = {
        f"{MUST_RATIO}x the relay's players": ratio >= MUST_RATIO,
        f"under {MUST_KILOBYTES} KB a player": earmark.kilobytes < MUST_KILOBYTES,
        "smooth when full": await overfill(scratch / "full", 1000),
    }
    if full:
        floors["flat memory"] = await soak(scratch / "soak", 2500)
        floors["nothing lost to a kill"] = await kills(scratch / "kills", 400)
    missed = [name for name, met in floors.items() if not met]
    return f"Missed: {', '.join(missed)}" if missed else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 50_000), most))
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(uvloop.run(main(Path(folder), arguments.full)))
