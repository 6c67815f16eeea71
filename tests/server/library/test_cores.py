import os

from earmark.server.library.cores import on_all_cores


def test_an_item_that_crashes_its_process_costs_only_itself():
    def work(number):
        return os._exit(1) if number == 5 else (number, os.getpid())

    results = list(on_all_cores(work, range(12)))
    assert [result and result[0] for result in results] == [0, 1, 2, 3, 4, None, 6, 7, 8, 9, 10, 11]
    assert results[0][1] != os.getpid()
