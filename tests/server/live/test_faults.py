"""What happens when a process, the disk or the database fails during play."""

import sqlite3
from contextlib import closing
from random import Random

import psutil
import psycopg
import pytest
import requests

from earmark.server.store import Campaign
from support.machine import eventually
from support.player import Player, begin_round, seat_together
from support.records import logged_ids, typed
from support.server import Server
from support.stocked import WORDS, stock


def test_after_kill_9_nothing_acknowledged_is_missing_or_doubled_and_the_game_goes_on(campaign):
    random, words = Random(1), iter([*WORDS, "banjo", "cello", "oboe", "sitar", "tuba", "lute"])
    with Server(stock(campaign).folder, "--no-worker") as server, Player(server.url) as ann, Player(server.url) as bob:
        seat_together(ann, bob)
        begin_round(ann, bob)
        game, sent = ann.view["game"], []
        for _ in range(3):
            burst = [ann.message("say", tag=next(words)) for _ in range(4)]
            for move in burst:
                ann.socket.emit("move", move)
            ann.event("view", ack=random.choice(burst)["id"])
            server.kill()
            acknowledged = {data.get("ack") for _, data in ann.received} - {None, ""}
            assert acknowledged <= set(logged_ids(campaign, game))
            server.start()
            for player in (ann, bob):
                player.connect(server.url)
                assert player.phase("playing")["number"] == 1
            for move in burst:
                ann.send(move)
            sent += burst
        ann.move("guess", guess="same")
        assert bob.move("guess", guess="same")["round"]["phase"] == "reveal"
    assert typed(campaign, game) == sorted(move["tag"] for move in sent)


def test_a_full_disk_gives_a_message_and_no_acknowledgement(campaign):
    with Server(stock(campaign).folder, "--no-worker") as server, Player(server.url) as ann, Player(server.url) as bob:
        seat_together(ann, bob)
        begin_round(ann, bob)
        game, move = ann.view["game"], ann.message("say", tag="piano")
        (web,) = psutil.Process(server.process.pid).children()
        unlimited = web.rlimit(psutil.RLIMIT_FSIZE)
        web.rlimit(psutil.RLIMIT_FSIZE, (4096, unlimited[1]))  # no write past a file's first page succeeds
        ann.socket.emit("move", move)
        assert "could not save" in ann.event("trouble")["message"]
        assert move["id"] not in [data.get("ack") for _, data in ann.received] + logged_ids(campaign, game)
        assert "piano" not in str(bob.received)
        assert "not stored" in server.output()
        web.rlimit(psutil.RLIMIT_FSIZE, unlimited)

        def resumed():
            ann.connect(server.url)
            return ann.until(lambda: ann.view or not ann.socket.connected) and ann.view

        eventually(resumed)
        assert ann.send(move)["round"]["me"]["tags"] == ["piano"]


def test_a_long_write_by_another_process_delays_a_move_but_not_the_server(campaign):
    with Server(stock(campaign).folder, "--no-worker") as server, Player(server.url) as ann, Player(server.url) as bob:
        seat_together(ann, bob)
        begin_round(ann, bob)
        move = ann.message("say", tag="piano")
        with closing(sqlite3.connect(campaign.folder / "earmark.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            ann.socket.emit("move", move)
            assert requests.get(server.url + ann.round["audio"][0]).ok
            assert requests.get(f"{server.url}/healthz").ok
            assert ann.view["ack"] != move["id"]
        assert ann.event("view", ack=move["id"])
        assert "locked" not in server.output()


def test_a_lost_database_gives_a_message_and_play_goes_on_when_it_is_back(tmp_path, postgres):
    url = postgres()
    address, name = url.rsplit("/", 1)
    with closing(Campaign(tmp_path / "data", url)) as campaign:
        stock(campaign)
    with (
        Server(campaign.folder, "--no-worker", EARMARK_DATABASE_URL=url) as server,
        Player(server.url) as ann,
        Player(server.url) as bob,
        psycopg.connect(f"{address}/postgres", autocommit=True) as admin,
    ):
        seat_together(ann, bob)
        begin_round(ann, bob)
        move = ann.message("say", tag="piano")
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
        ann.socket.eio.send('2["move",' + str(move).replace("'", '"') + "]")
        ann.event("trouble")
        assert move["id"] not in [data.get("ack") for _, data in ann.received]
        health = requests.get(f"{server.url}/healthz")
        assert (health.status_code, "database" in health.json()["error"]) == (503, True)
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        ann.connect(server.url)
        ann.phase("playing")
        assert ann.send(move)["round"]["me"]["tags"] == ["piano"]


@pytest.mark.parametrize("kind", ["gunicorn", "gevent", "eventlet"])
def test_each_server_plays_a_round_and_ends_cleanly_on_sigterm(campaign, kind):
    stock(campaign)
    with (
        Server(campaign.folder, "--no-worker", "--server", kind) as server,
        Player(server.url) as ann,
        Player(server.url) as bob,
    ):
        seat_together(ann, bob)
        begin_round(ann, bob)
        assert len(requests.get(server.url + ann.round["audio"][0]).content) == 1000
        ann.move("say", tag="piano")
        ann.move("guess", guess="same")
        assert bob.move("guess", guess="same")["round"]["partner"]["tags"] == ["piano"]
        server.process.terminate()
        assert server.process.wait(20) == 0
        assert "Traceback" not in server.output()
    assert typed(campaign, ann.view["game"]) == ["piano"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_serve_starts_its_worker_again_and_takes_it_along_when_killed(campaign):
    with Server(campaign.folder) as server:
        (web,) = psutil.Process(server.process.pid).children()
        (first,) = eventually(web.children)
        first.kill()
        (second,) = eventually(lambda: [child for child in web.children() if child != first])
        lanes = eventually(lambda: len(second.children()) > 2 and second.children())
        server.process.kill()
        web.kill()
        assert eventually(lambda: all(map(has_ended, [second, *lanes])))


def test_past_capacity_newcomers_are_told_and_games_go_on(campaign):
    with (
        Server(stock(campaign).folder, "--no-worker", "--max-players", "2") as server,
        Player(server.url) as ann,
        Player(server.url) as bob,
        Player(server.url) as late,
    ):
        seat_together(ann, bob)
        late.ask_to_play()
        assert "full" in late.event("lobby", state="full")["message"]
        ann.disconnect()
        ann.connect(server.url)
        assert begin_round(ann, bob)[0]["number"] == 1


def test_with_no_clip_the_lobby_says_so_and_with_one_a_pair_describes_it(campaign):
    with Server(campaign.folder, "--no-worker") as server, Player(server.url) as ann, Player(server.url) as bob:
        ann.ask_to_play()
        assert "no music" in ann.event("lobby", state="empty")["message"]
        stock(campaign, count=1)
        seat_together(ann, bob)
        assert begin_round(ann, bob)[0]["kind"] == "scout"
        ann.move("say", tag="piano")
        bob.move("next")
        assert ann.move("next")["score"] == 10
