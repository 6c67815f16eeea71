"""Two simulated players at one game, played through `game.step`."""

from collections.abc import Callable, Iterator

import numpy as np

from earmark.game.commands import Answer, Command, Guess, Hear, Offer, Say, Start, Tick
from earmark.game.deal import Deal, Kind, kind_due
from earmark.game.events import RoundEnded
from earmark.game.rules import MOST_TAGS, REVEAL_SECONDS, Rules
from earmark.game.state import Round
from earmark.game.step import new_game, step
from earmark.server.simulator.players import Player
from earmark.server.simulator.world import World

PLAYING_SECONDS = 24.0


def play(
    number: int,
    rules: Rules,
    players: tuple[Player, Player],
    deal: Callable[[Kind], Deal | None],
    world: World,
    rng: np.random.Generator,
) -> Iterator[RoundEnded]:
    """Yields each round as it ends. A tag's name is its column's number."""
    game, now = new_game(Start(number, rules, tuple(player.id for player in players))), 0.0
    while game.clock_at(now) > 0:
        game, _ = step(game, Offer(deal(kind_due(rules, game.dealt + 1))), now)
        if (round := game.round) is None:
            return
        for seat in (0, 1):
            game, _ = step(game, Hear(seat=seat, round=round.number), now)
        now += min(PLAYING_SECONDS, 0.99 * game.clock)
        for move in _moves(round, players, world, rng):
            game, events = step(game, move, now)
            yield from (event for event in events if isinstance(event, RoundEnded))
        now += REVEAL_SECONDS
        game, _ = step(game, Tick(), now)


def _moves(round: Round, players: tuple[Player, Player], world: World, rng: np.random.Generator) -> Iterator[Command]:
    deal, number = round.deal, round.number
    heard = [player.listen(world, clips[0].id, rng) for player, clips in zip(players, deal.clips, strict=True)]
    if deal.kind == "verify":
        for seat in (0, 1):
            for place, question in enumerate(deal.questions):
                yield Answer(place, "yes" if heard[seat].answers[int(question.tag)] else "no", seat=seat, round=number)
        return
    typed = [np.flatnonzero(impression.typed)[:MOST_TAGS].tolist() for impression in heard]
    words = [Say(str(tag), seat=seat, round=number) for seat in (0, 1) for tag in typed[seat]]
    yield from (words[place] for place in rng.permutation(len(words)))
    for seat, player in enumerate(players):
        same = player.guesses_same(heard[seat], typed[1 - seat], rng)
        yield Guess("same" if same else "different", seat=seat, round=number)
