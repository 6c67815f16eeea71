"""The rules under random command sequences."""

from collections import Counter
from random import Random

import msgspec
import pytest

from earmark.game import commands as c
from earmark.game import timing
from earmark.game.deal import Question
from earmark.game.events import GameEnded, Parted, RoundEnded
from earmark.game.rules import Refused
from earmark.game.step import step
from support.seats import ANN, BOB, BONUS, DIFFERENT, SAME, SCOUT, Seats, verification

DEALS = [SAME, DIFFERENT, SCOUT, BONUS, verification(Question("a"), Question("b", "known", known=True))]


def random_command(random, game):
    seat = random.randrange(2)
    move = {"seat": seat, "round": game.dealt - (random.random() < 0.05), "id": str(random.randrange(400))}
    weighted = [
        (6, c.Offer(random.choice(DEALS), random.random() < 0.5)),
        (10, c.Hear(**move)),
        (8, c.Say(random.choice("abcdef"), random.random() < 0.2, **move)),
        (6, c.Guess(random.choice(["same", "different"]), **move)),
        (8, c.Answer(random.randrange(-1, 3), random.choice(["yes", "no", "unsure"]), **move)),
        (6, c.Pick(random.randrange(-1, 4), **move)),
        (6, c.Next(**move)),
        (1, c.Pass(**move)),
        (4, c.Tick()),
        (2, c.Back(seat)),
        (0.4, c.Away(seat)),
        (0.2, c.Fail(**move)),
        (0.2, c.Join(BOB)),
        (0.1, c.Resume(0)),
        (0.05, c.Leave(**move)),
    ]
    return random.choices([command for _, command in weighted], [weight for weight, _ in weighted])[0]


@pytest.mark.parametrize("block", range(4))
def test_any_sequence_keeps_the_invariants_ends_and_replays_exactly(block):
    for seed in range(block * 40, block * 40 + 40):
        random = Random(seed)
        seats = Seats(random.choice([(ANN,), (ANN, BOB)]))
        first, log = seats.game, []
        while not seats.game.over:
            seats.now += random.choice([0, 0, 0.1, 1, 2])
            command, before = random_command(random, seats.game), seats.game
            try:
                seats.apply(command)
            except Refused:
                continue
            if seats.game is not before:
                log.append((seats.now, msgspec.json.encode(command)))
            check_moment(seats)
            assert len(log) < 5000
        check_history(seats)
        for at, text in log:
            first, _ = step(first, msgspec.json.decode(text, type=c.Command), at)
        assert first == seats.game


def check_moment(seats):
    game = seats.game
    assert game.over or game.wants_deal or timing.due(game) is not None, "the game is stuck"
    assert min(seats.scores) >= 0
    assert 0 <= game.clock_at(seats.now) <= 180
    if not (game.round and game.round.phase == "reveal"):
        for seat in game.people:
            assert "700" not in str(seats.view(seat))


def check_history(seats):
    rounds = seats.of(RoundEnded)
    assert seats.of(GameEnded) == [seats.events[-1]]
    earned = Counter()
    for ended in rounds:
        earned.update(ended.points)
    people = {seat.player: seat.score for seat in seats.game.seats if seat.player}
    assert sorted((p.player, p.score) for p in seats.of(Parted)) == sorted(people.items())
    assert all(earned[player] == score for player, score in people.items())
    assert max(Counter((e.player_id, e.round, e.tag) for e in seats.evidence).values(), default=1) == 1
    heard = {(listen.player_id, listen.round, listen.clip_id) for ended in rounds for listen in ended.listens}
    assert all((e.player_id, e.round, e.clip_id) in heard for e in seats.evidence)
