"""A campaign in each format that was ever released still opens whole. `make.py` made them."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import pytest

from earmark.engine.audio import RATE, decode
from earmark.engine.saved import load_model
from earmark.server.live.stock import Stock
from earmark.server.live.table import Table
from earmark.server.store import Campaign, corpus, games, model
from earmark.server.store.schema import metadata
from earmark.server.store.upgrade import known_versions
from support.site import client_for

FORMATS = Path(__file__).parent


@pytest.fixture(params=[version.lstrip("0") for version in known_versions()])
def stored(request):
    return FORMATS / request.param


@pytest.fixture
def campaign(stored, tmp_path):
    with closing(Campaign(shutil.copytree(stored / "data", tmp_path / "data"))) as opened:
        yield opened


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_text())


def test_every_table_has_rows_and_keeps_every_value(stored, campaign):
    address = f"{(stored / 'data' / 'earmark.db').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as original, campaign.db.read() as connection:
        tables = original.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        names = {name for (name,) in tables} - {"alembic_version"}
        assert names == set(metadata.tables)  # once a migration adds, renames or drops something, say so here
        for name in names:
            rows, table = original.execute(f"SELECT * FROM {name}"), metadata.tables[name]
            assert {column for column, *_ in rows.description} == set(table.c.keys()), name
            query = table.select().with_only_columns(*(table.c[column] for column, *_ in rows.description))
            assert set(map(tuple, connection.execute(query))) == set(rows) != set(), name


def test_status_gives_the_same_counts(campaign, expected, earmark):
    assert json.loads(earmark("status", "--json").stdout).items() >= expected["status"].items()


def test_people_sign_in_with_their_old_passwords(campaign, expected):
    for name, role in expected["accounts"].items():
        client = client_for(campaign)
        assert client.post("/sign-in", data={"name": name, "password": expected["password"]}).location
        assert name in client.get("/account").text
        assert (client.get("/research").status_code == 200) == (role == "researcher")


def test_the_unfinished_game_goes_on_where_it_stopped(campaign, expected):
    stopped = expected["unfinished"]
    with campaign.db.write() as connection:
        [history] = games.histories(connection, 99, games.hand_over(connection, stopped["node"], 99)).values()
    game = Table.replay(history, Stock(campaign), Random(0)).game
    assert (game.id, game.round.number, game.round.phase) == (stopped["game"], stopped["round"], "playing")
    assert [seat.score for seat in game.seats] == stopped["scores"]
    assert [[said.tag for said in hand.said] for hand in game.round.hands] == stopped["said"]


def test_the_deck_deals_clips_that_play(campaign, expected):
    cards = Stock(campaign).deck.cards
    assert len(cards) == expected["status"]["playable"]
    for clip in cards:
        sound = decode(campaign.audio_path(clip))
        assert len(sound) >= RATE
        assert np.abs(sound).max() > 0.05


def test_the_model_and_the_tagger_load_and_fit_the_collection(campaign):
    with campaign.db.read() as connection:
        collection = corpus.load(connection)
    trained, tagger = model.load(campaign), load_model(model.tagger_path(campaign))
    assert trained.clips.tolist() == collection.ids.tolist()
    assert trained.affinities.shape == (len(tagger.tags), len(collection.ids))
    assert tagger.feature_sets == collection.feature_sets
    assert "drums" in tagger.tags


def test_the_export_has_the_same_labels_and_nothing_of_the_withdrawn(campaign, expected, earmark, tmp_path):
    earmark("export", tmp_path / "export")
    with (tmp_path / "export" / "labels.csv").open(encoding="utf-8", newline="") as file:
        labels = [f"{row['clip_id']},{row['tag']},{row['label']}" for row in csv.DictReader(file)]
    assert labels == expected["labels"]
    tags = {label.split(",")[1] for label in labels}
    assert "dreamy" in tags
    assert not tags & {"dreamlike", "withdrawnword"}
