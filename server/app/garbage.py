"""When the web process collects garbage. A collection stalls every game, for as long as it has objects to visit.

Python starts one when objects have become more. In a steady crowd they are replaced and do not become more, so the
young generations would fill for seconds, and take 60 ms to visit.
"""

import gc
import sys
from collections.abc import Callable, Sized
from typing import NoReturn

YOUNG_SECONDS = 0.1
TURNS_A_CHECK = 600
# A full collection takes a third of a second in a crowd, so it waits for growth that the crowd does not explain.
GROWTH, BLOCKS_A_CONNECTION = 1.5, 800


def collect_forever(sleep: Callable[[float], None], connections: Sized) -> NoReturn:
    gc.freeze()  # what start-up made stays
    gc.set_threshold(10_000, 10, 2**30)
    blocks = sys.getallocatedblocks()
    while True:
        for _ in range(TURNS_A_CHECK):
            sleep(YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > GROWTH * blocks + BLOCKS_A_CONNECTION * len(connections):
            gc.collect()
            blocks = sys.getallocatedblocks()
