import subprocess
import sys
from contextlib import closing

import pytest

from earmark.server.errors import InputError
from earmark.server.jobs import KINDS, Kind
from earmark.server.jobs.worker import MOST_ATTEMPTS, Lane
from earmark.server.store import jobs, revisions
from support.machine import eventually


@pytest.fixture
def runs(monkeypatch):
    """Two kinds of job in the lane "test"; the list holds what they were called with."""
    calls = []

    def job(_campaign, _progress, **arguments):
        calls.append(arguments)
        if "fail" in arguments:
            raise InputError("row 3 is bad")
        return {"calls": len(calls)}

    monkeypatch.setattr(sys, "test_job", job, raising=False)
    monkeypatch.setitem(KINDS, "once", Kind("sys:test_job", "test"))
    monkeypatch.setitem(KINDS, "standing", Kind("sys:test_job", "standing", follows=("evidence",)))
    return calls


def drain(campaign, lane):
    with closing(campaign.locks()) as locks:
        worker = Lane(campaign, lane)
        while worker.work(locks):
            pass
    with campaign.db.read() as connection:
        return [(job.state, job.result, job.error) for job in reversed(jobs.recent(connection))]


def test_jobs_run_in_order_and_a_failure_is_kept_and_blocks_nothing(any_campaign, runs):
    with any_campaign.db.write() as connection:
        jobs.enqueue(connection, "once", fail=True)
        jobs.enqueue(connection, "once", path="a.csv")
    assert drain(any_campaign, "test") == [("failed", None, "row 3 is bad"), ("done", {"calls": 2}, "")]


def test_a_standing_job_runs_once_for_each_change_that_it_follows(any_campaign, runs):
    for changes, expected in (((), 1), ((), 1), (("settings",), 1), (("evidence",), 2)):
        with any_campaign.db.write() as connection:
            revisions.bump(connection, *changes)
        assert drain(any_campaign, "standing") == [("done", {"calls": expected}, "")]


STUCK_WORKER = """
import sys
from pathlib import Path
from earmark.server.jobs import KINDS, Kind
from earmark.server.jobs.worker import Lane
from earmark.server.store import Campaign
sys.stuck = lambda *_: (print(flush=True), sys.stdin.read())
KINDS["once"] = Kind("sys:stuck", "test")
Lane(Campaign(Path(sys.argv[1]), sys.argv[2] or None), "test").run()
"""


def test_a_running_job_is_left_alone_until_its_worker_is_killed(any_campaign, runs):
    with any_campaign.db.write() as connection:
        jobs.enqueue(connection, "once")
    command = [sys.executable, "-c", STUCK_WORKER, any_campaign.folder, any_campaign.database_url or ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        try:
            worker.stdout.readline()
            assert drain(any_campaign, "test") == [("running", None, "")]
        finally:
            worker.kill()
    assert eventually(lambda: drain(any_campaign, "test") == [("done", {"calls": 1}, "")])


def test_a_job_that_keeps_killing_its_worker_is_given_up(campaign, runs):
    with campaign.db.write() as connection:
        job = jobs.enqueue(connection, "once")
        for _ in range(MOST_ATTEMPTS):
            jobs.begin(connection, job)
    ((state, _, error),) = drain(campaign, "test")
    assert (state, "died" in error, runs) == ("failed", True, [])
