"""The event log on both databases, written by a real table."""

from random import Random

import pytest

from earmark.game.commands import Guess, Hear, Say, Start
from earmark.game.deck import Listener
from earmark.game.rules import Rules
from earmark.server.live.ownership import Ownership
from earmark.server.live.stock import Stock
from earmark.server.live.table import Table
from earmark.server.store import games, players
from earmark.server.store.database import Conflict
from earmark.server.store.schema import people
from support.machine import eventually
from support.records import selected, typed
from support.stocked import stock


@pytest.fixture
def node(any_campaign):
    stock(any_campaign)
    with any_campaign.db.write() as connection:
        for name in ("Ann", "Bob"):
            players.create(connection, name)
    ownership = Ownership(any_campaign, Stock(any_campaign))
    yield ownership
    ownership.close()


def begun(campaign, game=5):
    seating = [(Listener(1), 0.5), (Listener(2), 0)]
    table = Table.start(Start(game, Rules(), (1, 2)), seating, Stock(campaign), Random(0), 100)
    for seat in (0, 1):
        table.apply(Hear(seat=seat, round=1), 101)
    for seat, tag in enumerate(("secret word", "piano")):
        table.apply(Say(tag, seat=seat, round=1), 102)
    return table


def test_a_dead_nodes_game_is_replayed_exactly_and_a_live_nodes_is_left_alone(any_campaign, node):
    table = begun(any_campaign)
    node.commit(table.unsaved)
    heir = Ownership(any_campaign, Stock(any_campaign))
    assert heir.orphans([]) == []
    node.close()
    ((replayed, last_step_at),) = eventually(lambda: heir.orphans([]))
    assert (replayed.game, last_step_at) == (table.game, 102)
    assert heir.orphans([]) == []
    heir.close()


def test_two_nodes_cannot_both_write_a_step_and_nobody_sits_in_two_games(any_campaign, node):
    table = begun(any_campaign)
    node.commit(table.unsaved)
    for steps in (table.unsaved[-1:], begun(any_campaign, game=6).unsaved):
        with pytest.raises(Conflict):
            node.commit(steps)


def test_a_withdrawal_blanks_the_words_keeps_the_sequence_and_stops_further_evidence(any_campaign, node):
    table = begun(any_campaign)
    node.commit(table.unsaved)
    table.unsaved.clear()
    with any_campaign.db.write() as connection:
        connection.execute(people.players.update().where(people.players.c.id == 1).values(withdrawn=True))
        games.blank_words(connection, 1)
    table.apply(Say("secret too", seat=0, round=1), 103)
    for seat in (0, 1):
        table.apply(Guess("same", seat=seat, round=1), 104)
    node.commit(table.unsaved)
    log = selected(any_campaign, "SELECT seq, command FROM log ORDER BY seq")
    assert [seq for seq, _ in log] == list(range(len(log)))
    assert "secret" not in str(log)
    assert typed(any_campaign, 5) == ["piano"]
    assert node.orphans([5])[0][0].game.round.outcome == table.game.round.outcome


def test_a_withdrawal_also_blanks_words_that_were_replayed_to_others(any_campaign, node):
    node.commit([games.Step(9, seq, 100, Say(f"word of {who}", round=1), who) for seq, who in enumerate((1, 2))])
    with any_campaign.db.write() as connection:
        games.blank_words(connection, 1)
    log = str(selected(any_campaign, "SELECT command FROM log"))
    assert ("word of 1" in log, "word of 2" in log) == (False, True)


def test_a_game_that_cannot_be_replayed_is_ended_and_frees_its_players(any_campaign, node):
    steps = begun(any_campaign).unsaved
    node.commit([*steps, games.Step(5, len(steps), 103, Guess("same", round=99))])
    assert node.orphans([5]) == []
    node.commit(begun(any_campaign, game=6).unsaved)
    assert selected(any_campaign, "SELECT id FROM games WHERE ended_at IS NULL") == [(6,)]
