import threading

from earmark.server.live.writer import Entry, Writer
from earmark.server.runtime import call_directly
from earmark.server.store.database import Conflict, StoreUnavailable


class Source:
    dropped = False

    def drop(self):
        self.dropped = True


def run(error, submissions):
    commits, told = [], []

    def commit(steps):
        if "bad" in steps:
            raise error
        commits.append(steps)

    writer = Writer(commit, call_directly, threading.Event())
    for source, step in submissions:
        writer.submit(Entry(source, [step], lambda step=step: told.append((step, len(commits)))))
    writer.flush()
    return commits, told


def test_steps_of_many_games_share_one_commit_and_are_told_after_it():
    assert run(None, [(Source(), "a"), (Source(), "b")]) == ([["a", "b"]], [("a", 1), ("b", 1)])


def test_one_games_conflict_costs_the_others_nothing():
    loser, other = Source(), Source()
    commits, told = run(Conflict(), [(loser, "a"), (other, "b"), (loser, "bad")])
    assert (commits, told, loser.dropped, other.dropped) == ([["b"]], [("b", 1)], True, False)


def test_when_the_database_is_gone_nobody_is_told_that_anything_was_stored():
    one, other = Source(), Source()
    assert run(StoreUnavailable(), [(one, "bad"), (other, "b")]) == ([], [])
    assert one.dropped
    assert other.dropped
