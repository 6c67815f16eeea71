"""Play goes on while the command line and the worker do their heaviest work on the same SQLite file."""

import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from earmark.server.store import model, settings
from support.machine import eventually
from support.player import Player, begin_round, seat_together
from support.records import selected
from support.server import Server
from support.stocked import WORDS, stock

CLIPS = 3000


def write_tables(folder):
    names = [f"c{n}" for n in range(1, CLIPS + 1)]
    np.savez(folder / "features.npz", clip_id=names, features=np.random.default_rng(0).normal(size=(CLIPS, 20)))
    (folder / "clips.csv").write_text("clip_id,artist\n" + "".join(f"{name},a{name[-2:]}\n" for name in names))
    votes = (
        f"{name},tag{t},p{(n + k) % 50},{'yes' if (n + t) % 3 else 'no'}\n"
        for n, name in enumerate(names)
        for t in range(5)
        for k in range(3)
    )
    (folder / "votes.csv").write_text("clip_id,tag,player,answer\n" + "".join(votes))


def test_an_import_a_training_and_an_export_during_play_lock_nobody_out(campaign, tmp_path):
    write_tables(tmp_path)
    with stock(campaign).db.write() as connection:
        settings.change(connection, game_seconds=1800, verify_every=0, bonus_rounds=False)

    def researcher():
        imports = [["import", file.partition(".")[0], file] for file in ("clips.csv", "features.npz", "votes.csv")]
        for arguments in (*imports, ["learn"], ["export", "out"]):
            command = [sys.executable, "-m", "earmark.server.cli", "--data", campaign.folder, *arguments]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

    with (
        Server(campaign.folder) as server,
        Player(server.url) as ann,
        Player(server.url) as bob,
        ThreadPoolExecutor() as pool,
    ):
        seat_together(ann, bob)
        work, said = pool.submit(researcher), 0
        for word in itertools.takewhile(lambda _: not work.done(), itertools.cycle(WORDS)):
            begin_round(ann, bob)
            said += ann.move("say", tag=word)["round"]["me"]["tags"] == [word]
            ann.move("pass")
            bob.move("pass")
            ann.phase("reveal")
            wait([work], timeout=0.5)  # a person's pace; faster would hit the rate limit
        work.result()
        assert "trouble" not in {event for event, _ in ann.received + bob.received}
        assert not {"locked", "Traceback"} & set(server.output().split())
    assert selected(campaign, "SELECT count(*) FROM evidence WHERE source = 'typed'") == [(said,)]
    assert said > 1
    assert len((tmp_path / "out" / "votes.csv").read_text().splitlines()) > 15 * CLIPS


def test_a_worker_killed_while_it_trains_leaves_a_whole_model_and_the_job_is_done_again(campaign, earmark, tmp_path):
    write_tables(tmp_path)
    for file in ("clips.csv", "features.npz", "votes.csv"):
        earmark("import", file.partition(".")[0], tmp_path / file)
    command = [sys.executable, "-m", "earmark.server.cli", "--data", campaign.folder, "work"]

    def training():
        return selected(campaign, "SELECT state, attempts FROM jobs WHERE kind = 'model'")

    for moment in (lambda: list(campaign.models.glob("run-*")), lambda: training()[0][0] == "done"):
        worker = subprocess.Popen(command, start_new_session=True)
        try:
            eventually(moment)
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()
        stored = model.load(campaign)
        assert stored is None or stored.affinities.shape == (5, CLIPS)
    assert model.load(campaign).affinities.shape == (5, CLIPS)
