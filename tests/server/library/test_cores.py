import os
import re

from earmark.server.library import limits
from earmark.server.library.cores import on_all_cores


def test_an_item_that_crashes_its_process_costs_only_itself():
    def work(number):
        return os._exit(1) if number == 5 else (number, os.getpid())

    results = list(on_all_cores(work, range(12)))
    assert [result and result[0] for result in results] == [0, 1, 2, 3, 4, None, 6, 7, 8, 9, 10, 11]
    assert results[0][1] != os.getpid()


def test_a_lone_item_cannot_crash_the_caller():
    assert list(on_all_cores(os._exit, [1])) == [None]


def test_an_item_that_hangs_with_the_interpreters_lock_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "FILE_SECONDS", 0.3)

    def work(length):
        return length if re.fullmatch("(a*)*b", "a" * length) is None else 0

    assert list(on_all_cores(work, [1, 100, 2])) == [1, None, 2]
