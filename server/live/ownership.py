"""Which node runs which game, as the database decides it.

A node is whoever holds the lock `node-N`. When that lock is free, its holder is dead, and any node may take over its
games by replaying their logs. A node that only seemed dead can do no harm: the log's key refuses its next step.
All of this blocks, and runs in a thread.
"""

import itertools
import logging
import time
from collections.abc import Collection, Sequence
from random import Random

from earmark.game.commands import Resume
from earmark.game.deck import Listener
from earmark.server.live.stock import Stock
from earmark.server.live.table import Table
from earmark.server.store import Campaign, decks, games, players

log = logging.getLogger(__name__)

MOST_RESUMES = 50


class Ownership:
    def __init__(self, campaign: Campaign, stock: Stock) -> None:
        self._campaign, self._stock = campaign, stock
        self._locks = campaign.locks()
        self._log = campaign.db.twin(cache_megabytes=8)  # one connection for all commits, so that its cache stays warm
        self.node = next(number for number in itertools.count(1) if self._locks.take(f"node-{number}"))
        self._inherited: set[int] | None = None  # until the games of this number's last holder have been looked for

    def commit(self, steps: Sequence[games.Step]) -> None:
        with self._log.write(urgent=True) as connection:
            games.record(connection, self.node, steps)

    def holds_lobby(self) -> bool:
        """Raises `StoreUnavailable` if this node's locks were lost, and its games with them."""
        self._locks.take(f"node-{self.node}")
        return self._locks.take("lobby")

    def orphans(self, dropped: Collection[int]) -> list[tuple[Table, float]]:
        """The games that this node must load, each with the time of its last step."""
        with self._campaign.db.read() as connection:
            others = [node for node in games.nodes(connection) if node != self.node]
        if self._inherited is None:
            self._inherited = set(self._take_over(self.node))
        for node in others:
            if self._locks.take(f"node-{node}"):
                try:
                    self._inherited.update(self._take_over(node))
                finally:
                    self._locks.release(f"node-{node}")
        tables = self._load(self._inherited.union(dropped))
        self._inherited.clear()
        return tables

    def close(self) -> None:
        self._locks.close()
        self._log.close()

    def _take_over(self, node: int) -> list[int]:
        with self._campaign.db.write() as connection:
            return games.hand_over(connection, node, self.node)

    def _load(self, wanted: Collection[int]) -> list[tuple[Table, float]]:
        tables, unplayable = [], []
        with self._campaign.db.read() as connection:
            for game, history in games.histories(connection, self.node, wanted).items():
                try:
                    if sum(isinstance(command, Resume) for _, command in history) > MOST_RESUMES:
                        raise RuntimeError("It keeps failing.")
                    table = Table.replay(history, self._stock, Random())
                except Exception:  # one game, begun under other rules perhaps, must not keep the others from loading
                    log.exception("Game %d cannot go on, and is ended.", game)
                    unplayable.append(game)
                    continue
                for who in table.players():
                    player = players.find(connection, who)
                    table.listeners[who] = decks.listener(connection, player) if player else Listener(who)
                tables.append((table, history[-1][0]))
        for game in unplayable:
            with self._campaign.db.write() as connection:
                games.abandon(connection, game, time.time())
        return tables
