"""How simulated players behave, the honest and the others, and who meets whom."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from earmark.server.simulator.world import Impression, World

Cheat = Literal["random", "always-yes", "always-same", "colluding"]
CHEATS: tuple[Cheat, ...] = get_args(Cheat)
_JUNK_TAGS, _CODE_WORDS = 2, 6


@dataclass(frozen=True)
class Player:
    """A cheat is one of these.

    - random: types, guesses and answers at random.
    - always-yes: describes honestly, and answers Yes to every question.
    - always-same: presses Same and types a few junk tags of their own again and again; answers at random.
    - colluding: plays only with an accomplice. The two signal the clip by code words, and agree to answer Yes.
    """

    id: int
    cheat: Cheat | None = None

    def listen(self, world: World, clip: int, rng: np.random.Generator) -> Impression:
        heard = world.listen(clip, rng)
        count = len(heard.typed)
        junk, coins, yes = np.zeros(count, bool), rng.random(count) < 0.5, np.ones(count, bool)
        match self.cheat:
            case None:
                return heard
            case "always-yes":
                return heard._replace(answers=yes)
            case "random":
                junk[rng.integers(count, size=_JUNK_TAGS)] = True
                return Impression(junk, coins, rng.random(count) < 0.5)
            case "always-same":
                junk[rng.choice(_own_words(self.id, count), _JUNK_TAGS)] = True
                return Impression(junk, coins, yes)
            case "colluding":
                junk[np.random.default_rng(clip).choice(_own_words(self.id // 2, count), _JUNK_TAGS)] = True
                return Impression(junk, yes, junk)

    def guesses_same(self, heard: Impression, shown: list[int], rng: np.random.Generator) -> bool:
        if self.cheat == "always-same":
            return True
        if self.cheat == "colluding":
            return shown == np.flatnonzero(heard.typed).tolist()
        if self.cheat == "random" or not shown:
            return rng.random() < 0.5
        return bool(heard.fitting[shown].mean() >= 0.5)


def _own_words(seed: int, count: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(count, size=_CODE_WORDS)


def crowd(count: int, cheat: Cheat | None = None, share: float = 0.0) -> list[Player]:
    cheats = round(count * share / 2) * 2 if cheat else 0
    return [Player(number, cheat if number < cheats else None) for number in range(count)]


def meetings(players: list[Player], rng: np.random.Generator) -> Iterator[tuple[Player, Player]]:
    """Pairs without end. Everyone plays equally often, and all but accomplices meet at random."""
    accomplices = [player for player in players if player.cheat == "colluding"]
    others = [player for player in players if player.cheat != "colluding"]
    while True:
        seated = accomplices + [others[place] for place in rng.permutation(len(others))]
        yield from ((seated[2 * table], seated[2 * table + 1]) for table in rng.permutation(len(seated) // 2))
